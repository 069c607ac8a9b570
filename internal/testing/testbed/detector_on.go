//go:build race

package testbed

// RaceDetector reports whether the race detector is on. It slows SQLite tenfold.
const RaceDetector = true
