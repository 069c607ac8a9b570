package picture

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const png, heif = "\x89PNG\r\n\x1a\n", "\x00\x00\x00\x18ftypheic"

func TestRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for sips is a shell script")
	}
	// The stand-in's JPEG holds the size that it was asked for. $9 is its input, and $11 its output.
	const converts = `test -s "$9" && printf '\377\330\377%s' "$8" > "${11}"`
	const tooLargeAtFirst = converts + `; if [ "$8" = 1568 ]; then /bin/cat "$9" >> "${11}"; fi`
	largest := png + strings.Repeat("x", MaxBytes-len(png))
	for name, tc := range map[string]struct {
		file, sips, want string
		err              error
	}{
		"as it is":           {file: largest, want: "image/png " + largest},
		"no picture":         {file: "%PDF-1.7", sips: converts, err: errNoPicture},
		"HEIC":               {file: heif, sips: converts, want: "image/jpeg \xff\xd8\xff1568"},
		"HEIC without sips":  {file: heif, err: errNeedsSips},
		"large without sips": {file: largest + "x", err: errNeedsSips},
		"made smaller twice": {file: largest + "x", sips: tooLargeAtFirst, want: "image/jpeg \xff\xd8\xff784"},
		"sips makes nothing": {file: heif, sips: "true", err: errTooLarge},
		"huge":               {file: png + strings.Repeat("x", maxFileBytes), sips: converts, err: errHuge},
	} {
		bin, tmp := t.TempDir(), t.TempDir()
		t.Setenv("PATH", bin)
		t.Setenv("TMPDIR", tmp)
		if tc.sips != "" {
			if err := os.WriteFile(filepath.Join(bin, "sips"), []byte("#!/bin/sh\n"+tc.sips), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		p, err := Read(t.Context(), strings.NewReader(tc.file))
		if got := strings.TrimPrefix(p.Type+" "+string(p.Data), " "); got != tc.want || !errors.Is(err, tc.err) {
			t.Errorf("%s: got %.40q, %v; want %.40q, %v", name, got, err, tc.want, tc.err)
		}
		if left, _ := os.ReadDir(tmp); len(left) > 0 {
			t.Errorf("%s: a copy is left", name)
		}
	}
}
