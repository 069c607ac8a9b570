//go:build !darwin && !linux

package macos

import "errors"

// This file lets a host import the package on every system.

func lookUp(_, _ string) (uintptr, error) { return 0, errors.New("macos: this source needs a Mac") }

func registerFunction[F any](*F, uintptr) {}
