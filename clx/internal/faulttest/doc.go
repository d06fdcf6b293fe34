// Package faulttest tests package clx behind a library that stands in front of the real driver and makes it
// misbehave. It has tests only, which run on linux/amd64.
package faulttest
