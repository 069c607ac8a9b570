package people

import (
	"cmp"
	"slices"
	"strings"
)

// familiar has the formal word for what people call their relatives. It leaves
// out words such as "papa" and "nana", which mean different ones in different families.
var familiar = map[string]string{
	"mom": "mother", "mommy": "mother", "momma": "mother", "mum": "mother", "mummy": "mother", "mama": "mother", "ma": "mother",
	"dad": "father", "daddy": "father",
	"grandma": "grandmother", "granny": "grandmother",
	"grandpa": "grandfather", "granddad": "grandfather", "grandad": "grandfather",
	"bro": "brother", "sis": "sister", "hubby": "husband", "kid": "child",
}

// covers has the other labels that a word can mean. With a brother and a younger
// brother on the card, "my brother" could be either.
var covers = map[string][]string{
	"parent":  {"mother", "father"},
	"child":   {"son", "daughter"},
	"sibling": {"brother", "sister"},
	"brother": {"younger brother", "youngest brother", "elder brother", "eldest brother"},
	"sister":  {"younger sister", "youngest sister", "elder sister", "eldest sister"},
	"spouse":  {"wife", "husband"},
	"wife":    {"spouse"},
	"husband": {"spouse"},
}

// relationOf returns the one spelling of a relation, given the [Key] of a label
// or of what was typed.
func relationOf(key string) string {
	key = strings.ReplaceAll(strings.TrimPrefix(key, "my "), "-", " ")
	return cmp.Or(familiar[key], key)
}

// relatives returns the names that the card has under a relation.
func (c *Card) relatives(relation string) (names []string) {
	for _, f := range c.Relations {
		label := relationOf(Key(plainLabel(f.Label)))
		if label == relation || slices.Contains(covers[relation], label) {
			names = append(names, f.Value)
		}
	}
	return names
}

// withoutMy returns "mom" for "my mom", and "" for what is no word for a relative.
func withoutMy(key string) string {
	word, ok := strings.CutPrefix(key, "my ")
	if ok && (familiar[word] != "" || covers[word] != nil || slices.Contains(covers["parent"], word)) {
		return word
	}
	return ""
}
