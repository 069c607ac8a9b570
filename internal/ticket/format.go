package ticket

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/sendproof/sendproof/handle"
)

// format is the version of the stored form.
const format = 1

type stored struct {
	Format int `json:"format"`
	*Contents
}

// Encode returns the stored form of c.
func (c *Contents) Encode() ([]byte, error) { return json.Marshal(stored{format, c}) }

// Decode reads a stored ticket. It refuses any that a check could not have
// written, and its errors hold nothing of the input.
func Decode(data []byte) (*Contents, error) {
	s := stored{Contents: new(Contents)}
	err := json.Unmarshal(data, &s)
	switch {
	case s.Format > format:
		return nil, fmt.Errorf("ticket has format %d, and this build reads format %d: upgrade sendproof", s.Format, format)
	case err != nil:
		err = errors.New("it is not the JSON of a ticket")
	case s.Format != format:
		err = errors.New("it has no format version")
	default:
		err = s.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("ticket is damaged: %w: look in Messages to learn what became of the send", err)
	}
	return s.Contents, nil
}

func (c *Contents) validate() error {
	if c.Unsent != "" {
		if c.Unsent != NotSent && c.Unsent != Cancelled || len(c.Rows) > 0 || len(c.Pieces) > 0 {
			return errors.New("its claim that nothing was sent is malformed")
		}
		return nil
	}
	_, parseErr := handle.Parse(c.To)
	switch {
	case c.Group == "" && parseErr != nil, c.Group != "" && c.To != "":
		return errors.New("it needs exactly one recipient")
	case c.Started.IsZero():
		return errors.New("it has no start time")
	case c.Basis != ByBaseline && c.Basis != ByDate && c.Basis != Unreadable,
		c.Baseline < 0, c.Baseline > 0 && c.Basis != ByBaseline:
		return errors.New("its baseline is malformed")
	case c.Answer != "" && c.Answer != GotRows && c.Answer != AmbiguousRecipient:
		return errors.New("its last answer is unknown")
	case tooMany(c.Pieces):
		return errors.New("it has more pieces than a message can have")
	case !inOrder(c.Pieces):
		return errors.New("its pieces are missing or out of order")
	case slices.ContainsFunc(c.Rows, c.malformed):
		return errors.New("one of its rows is malformed")
	}
	return nil
}

func tooMany(pieces []Piece) bool {
	count := map[Kind]int{}
	for _, p := range pieces {
		count[p.Kind]++
	}
	return count[File] > MaxFiles || count[Link] > maxSplits
}

// follows lists the kinds that may come before each kind, with "" for either
// end of the list.
var follows = map[Kind][]Kind{
	Text:  {""},
	Words: {Text, Link},
	Link:  {Words},
	File:  {"", Text, Link, File},
	"":    {Text, Link, File},
}

func inOrder(pieces []Piece) bool {
	var previous Kind
	for _, p := range pieces {
		if p.Kind == "" || p.Digest == (Digest{}) || !slices.Contains(follows[p.Kind], previous) {
			return false
		}
		previous = p.Kind
	}
	return slices.Contains(follows[""], previous)
}

func (c *Contents) malformed(r Row) bool {
	return c.Answer == "" || len(r.Pieces) == 0 ||
		slices.ContainsFunc(r.Pieces, func(p int) bool { return p < 0 || p >= len(c.Pieces) }) ||
		slices.ContainsFunc(r.Decides, func(p int) bool { return r.ErrorCode != 0 || !slices.Contains(r.Pieces, p) })
}
