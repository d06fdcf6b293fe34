// Package misusetest tests that no use of packages clx, info and algo, right or wrong, panics, hangs or changes a
// byte that it should not. It has tests only.
//
// The state machine makes a short run with one seed. For a long one:
//
//	go test ./clx/internal/misusetest -run Machine -rapid.checks=2000 -rapid.seed=0
package misusetest
