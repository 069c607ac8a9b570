//go:build darwin || linux

package macos

import (
	"fmt"

	"github.com/ebitengine/purego"
)

// lookUp returns the address of a symbol, or 0 if its library lacks it. The
// library stays loaded for good.
func lookUp(path, name string) (address uintptr, err error) {
	handle, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil {
		return 0, fmt.Errorf("macos: load a system library: %w: this source needs a Mac", err)
	}
	address, _ = purego.Dlsym(handle, name) // the error says only that it is missing
	return address, nil
}

func registerFunction[F any](into *F, address uintptr) { purego.RegisterFunc(into, address) }
