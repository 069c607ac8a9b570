package window

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"image"
	"math"
	"unicode/utf8"

	"github.com/sendproof/sendproof/internal/displaytext"
)

const (
	maxRefChars = 80 // of app text
	gridPoints  = 32
)

// Find returns the element that an earlier read showed with this reference and
// fingerprint. It returns [ErrStaleRef] if s has no such reference, or if it
// now names something else.
func (s *Snapshot) Find(ref, fingerprint string) (Element, error) {
	for _, e := range s.Elements {
		if e.Ref == ref && e.Fingerprint == fingerprint {
			return e, nil
		}
	}
	return Element{}, fail(ErrStaleRef)
}

// withRefs gives each element the most durable reference that fits no other,
// and its fingerprint.
func withRefs(all []found, window *image.Rectangle) []Element {
	names, uses := make([][]string, len(all)), map[string]int{}
	for i, f := range all {
		names[i] = f.names()
		for _, name := range names[i] {
			uses[name]++
		}
	}
	elements := make([]Element, len(all))
	for i, f := range all {
		f.Ref, f.Fingerprint = "p:"+f.path, fingerprint(f.Element, f.frame, window)
		for _, name := range names[i] {
			if uses[name] == 1 {
				f.Ref = name
				break
			}
		}
		elements[i] = f.Element
	}
	return elements
}

// names returns the references that would survive a change of layout, best first.
func (f found) names() (names []string) {
	// These characters need no quotes, and cannot spell a URL's path, query or login.
	if isWord(f.identifier, maxRefChars, "_.:-") {
		names = append(names, "a:"+f.identifier)
	}
	if f.Label != "" && utf8.RuneCountInString(f.Label) <= maxRefChars {
		names = append(names, "n:"+f.Role+":"+displaytext.Quote(f.Label))
	}
	return names
}

// fingerprint hashes the label as shown, so it gives away nothing that was
// redacted. The frame is coarse, so that a small shift rarely changes it.
func fingerprint(e Element, frame, window *image.Rectangle) string {
	text := fmt.Appendf(nil, "%s\n%s\n", e.Role, e.Label)
	if frame != nil {
		var at image.Point
		if window != nil {
			at = frame.Min.Sub(window.Min)
		}
		text = fmt.Append(text, cell(at.X), cell(at.Y), cell(frame.Dx()), cell(frame.Dy()))
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:4])
}

func cell(points int) int { return int(math.Round(float64(points) / gridPoints)) }
