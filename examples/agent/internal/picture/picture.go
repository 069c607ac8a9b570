// Package picture gives a picture the format and size that a model takes.
package picture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const (
	// MaxBytes stays under 1 MiB in base64, which is Claude Desktop's limit for a result.
	MaxBytes = 750_000

	maxFileBytes = 50_000_000
)

// A Picture is a JPEG, PNG, GIF or WebP of at most [MaxBytes].
type Picture struct {
	Type string // MIME
	Data []byte
}

var (
	errNoPicture = errors.New("the file is not a JPEG, PNG, GIF, WebP or HEIC picture")
	errHuge      = errors.New("the file is over 50 MB")
	errNeedsSips = errors.New("the picture is HEIC or over 750 KB, and sips, which converts those on a Mac, is not on PATH")
	errTooLarge  = errors.New("sips could not make a JPEG of at most 750 KB of the picture")
)

// Read goes by a file's content, and not by its name. It has sips make a JPEG of
// a picture that is HEIC or too large.
func Read(ctx context.Context, file io.Reader) (Picture, error) {
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	switch p := pictureOf(data); {
	case err != nil:
		return Picture{}, err
	case p.Type == "":
		return Picture{}, errNoPicture
	case len(data) > maxFileBytes:
		return Picture{}, errHuge
	case p.Type == heic || len(data) > MaxBytes:
		return convert(ctx, data)
	default:
		return p, nil
	}
}

const heic, jpeg = "image/heic", "image/jpeg"

// pictureOf leaves the Type empty for anything else.
func pictureOf(data []byte) Picture {
	if len(data) >= 12 && slices.Contains([]string{"ftypheic", "ftypheix", "ftyphevc", "ftypmif1", "ftypmsf1"}, string(data[4:12])) {
		return Picture{heic, data}
	}
	if t := http.DetectContentType(data); slices.Contains([]string{jpeg, "image/png", "image/gif", "image/webp"}, t) {
		return Picture{t, data}
	}
	return Picture{}
}

// convert works on a private copy, so that the file's name stays out of the process list.
func convert(ctx context.Context, data []byte) (Picture, error) {
	sips, err := exec.LookPath("sips")
	if err != nil {
		return Picture{}, errNeedsSips
	}
	dir, err := os.MkdirTemp("", "sendproof-picture-")
	if err != nil {
		return Picture{}, err
	}
	defer os.RemoveAll(dir)
	in, out := filepath.Join(dir, "in."+filepath.Base(pictureOf(data).Type)), filepath.Join(dir, "out.jpg")
	if err := os.WriteFile(in, data, 0o600); err != nil {
		return Picture{}, err
	}
	for _, longestSide := range []string{"1568", "784"} {
		cmd := exec.CommandContext(ctx, sips, "-s", "format", "jpeg", "-s", "formatOptions", "70", "-Z", longestSide, in, "--out", out)
		if err := cmd.Run(); err != nil {
			return Picture{}, fmt.Errorf("sips could not convert the picture (%w)", err)
		}
		if converted, err := os.ReadFile(out); err == nil && len(converted) <= MaxBytes && pictureOf(converted).Type == jpeg {
			return Picture{jpeg, converted}, nil
		}
	}
	return Picture{}, errTooLarge
}
