package people

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/sendproof/sendproof/handle"
)

// An Index finds cards among those of one store. It never changes, and builds
// each of its tables on first use.
type Index struct {
	owners    []*Card
	byName    func() map[string][]*Card // by [Key]
	byAddress func() map[string][]*Card // by [handle.Handle.Key]
	byWord    func() []wordOnCard       // in order of word
}

type wordOnCard struct {
	word string
	card *Card
}

// NewIndex returns the Index of some cards, which it keeps.
func NewIndex(cards []*Card) *Index {
	return &Index{
		owners:    slices.DeleteFunc(slices.Clone(cards), func(c *Card) bool { return !c.IsOwner }),
		byName:    sync.OnceValue(func() map[string][]*Card { return tabulate(cards, (*Card).keys) }),
		byAddress: sync.OnceValue(func() map[string][]*Card { return tabulate(cards, addressKeys) }),
		byWord:    sync.OnceValue(func() []wordOnCard { return sortedWords(cards) }),
	}
}

func tabulate(cards []*Card, keysOf func(*Card) []string) map[string][]*Card {
	table := make(map[string][]*Card, 2*len(cards))
	for _, c := range cards {
		for _, key := range keysOf(c) {
			table[key] = append(table[key], c)
		}
	}
	return table
}

func addressKeys(c *Card) []string {
	keys := make([]string, 0, len(c.Phones)+len(c.Emails))
	for _, f := range c.Phones {
		keys = append(keys, addressKey(f.Value))
	}
	for _, f := range c.Emails {
		keys = append(keys, addressKey(f.Value))
	}
	return keys
}

// addressKey returns the [handle.Handle.Key] of an address. It reads that off a
// plain one, since parsing them all would take as long as reading the store.
func addressKey(value string) string {
	const digits, keyLength = "0123456789", 4
	end := value[max(0, len(value)-keyLength):]
	switch {
	case strings.Trim(value, digits+"+()-. ") == "" && strings.Trim(end, digits) == "":
		return end
	case strings.Trim(value, digits+"abcdefghijklmnopqrstuvwxyz+-._") == "@":
		return value
	}
	h, _ := handle.Parse(value)
	return h.Key()
}

func sortedWords(cards []*Card) []wordOnCard {
	all := make([]wordOnCard, 0, 2*len(cards))
	for _, c := range cards {
		for _, word := range c.words() {
			all = append(all, wordOnCard{word, c})
		}
	}
	slices.SortFunc(all, func(a, b wordOnCard) int { return strings.Compare(a.word, b.word) })
	return all
}

// beginning returns the words that have a prefix.
func (ix *Index) beginning(prefix string) []wordOnCard {
	words := ix.byWord()
	words = words[sort.Search(len(words), func(i int) bool { return words[i].word >= prefix }):]
	return words[:sort.Search(len(words), func(i int) bool { return !strings.HasPrefix(words[i].word, prefix) })]
}

// withWords returns the cards on which each prefix begins a word.
func (ix *Index) withWords(prefixes []string) (cards []*Card) {
	if len(prefixes) == 0 {
		return nil
	}
	rarest := slices.MinFunc(prefixes, func(a, b string) int { return len(ix.beginning(a)) - len(ix.beginning(b)) })
	for _, found := range ix.beginning(rarest) {
		words := found.card.words()
		isMissing := func(prefix string) bool {
			return !slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, prefix) })
		}
		if !slices.ContainsFunc(prefixes, isMissing) {
			cards = append(cards, found.card)
		}
	}
	return cards
}
