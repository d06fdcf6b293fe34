package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strings"
)

// maxText is what one block of SHA-256 has room for beside the nonce and the padding.
const maxText = 64 - 16 - 9

func message(nonce uint64, text string) string { return fmt.Sprintf("%016x%s", nonce, text) }

// pad returns the one block of a message.
func pad(message string) []uint32 {
	var block [64]byte
	copy(block[:], message+"\x80")
	binary.BigEndian.PutUint64(block[56:], uint64(8*len(message)))
	words := make([]uint32, 16)
	for i := range words {
		words[i] = binary.BigEndian.Uint32(block[4*i:])
	}
	return words
}

// constants lists the first 32 bits of the fractions of a root of the first n primes, as SHA-256 defines its own.
func constants(n int, root func(float64) float64) string {
	var list []string
	for p := int64(2); len(list) < n; p++ {
		if big.NewInt(p).ProbablyPrime(0) {
			_, fraction := math.Modf(root(float64(p)))
			list = append(list, fmt.Sprintf("%#xu", uint32(fraction*(1<<32))))
		}
	}
	return strings.Join(list, ", ")
}
