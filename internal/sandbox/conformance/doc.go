// Package conformance holds the tests that every process wall must pass. Run
// by root, they run once more as an ordinary user.
package conformance
