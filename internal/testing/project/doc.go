// Package project has only tests: those that are about the repository as a
// whole, such as which package may import which.
package project
