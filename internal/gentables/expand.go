package main

import (
	"fmt"
	"regexp/syntax"
	"slices"
)

// expand lists the strings that a regular expression matches. It writes x for
// any digit, without which China alone would have over two thousand exit codes.
func expand(pattern string) ([]string, error) {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	return language(re.Simplify())
}

func language(re *syntax.Regexp) ([]string, error) {
	subs := make([][]string, len(re.Sub))
	for i, sub := range re.Sub {
		var err error
		if subs[i], err = language(sub); err != nil {
			return nil, err
		}
	}
	switch re.Op {
	case syntax.OpEmptyMatch:
		return []string{""}, nil
	case syntax.OpLiteral:
		return []string{string(re.Rune)}, nil
	case syntax.OpCharClass:
		return class(re.Rune), nil
	case syntax.OpQuest:
		return append([]string{""}, subs[0]...), nil
	case syntax.OpAlternate, syntax.OpCapture:
		return slices.Concat(subs...), nil
	case syntax.OpConcat:
		return product(subs), nil
	}
	return nil, fmt.Errorf("cannot list the matches of %s", re)
}

// class lists a character class, given as pairs of first and last character.
func class(ranges []rune) []string {
	if slices.Equal(ranges, []rune{'0', '9'}) {
		return []string{"x"}
	}
	var all []string
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			all = append(all, string(r))
		}
	}
	return all
}

// product lists every way to join one string from each of parts.
func product(parts [][]string) []string {
	all := []string{""}
	for _, tails := range parts {
		var longer []string
		for _, head := range all {
			for _, tail := range tails {
				longer = append(longer, head+tail)
			}
		}
		all = longer
	}
	return all
}

// canBegin reports whether a regular expression matches a string that begins
// with one of the prefixes.
func canBegin(pattern string, prefixes ...string) (bool, error) {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return false, err
	}
	program, err := syntax.Compile(re.Simplify())
	if err != nil {
		return false, err
	}
	var takes func(at uint32, prefix string) bool
	takes = func(at uint32, prefix string) bool {
		switch inst := program.Inst[at]; {
		case prefix == "":
			return true
		case inst.Op == syntax.InstAlt:
			return takes(inst.Out, prefix) || takes(inst.Arg, prefix)
		case inst.Op == syntax.InstCapture, inst.Op == syntax.InstNop:
			return takes(inst.Out, prefix)
		default:
			return inst.MatchRune(rune(prefix[0])) && takes(inst.Out, prefix[1:])
		}
	}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return takes(uint32(program.Start), prefix) }), nil
}
