package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/nyaruka/phonenumbers"
)

// A plan holds what package handle knows about one calling code.
type plan struct {
	code        int
	region      string // the main one
	lengths     []int32
	subscriber  []int32 // the lengths of mobile and fixed-line numbers
	trunks      []string
	exits       []string
	leadingZero bool // some number begins with a single 0
}

func (p *plan) geographic() bool {
	return p.region != phonenumbers.REGION_CODE_FOR_NON_GEO_ENTITY
}

func (p *plan) zeroIsTrunk() bool { return slices.Contains(p.trunks, "0") && !p.leadingZero }

// loadPlans returns a plan for each calling code, in order of code. Where
// regions share a code, it has the lengths of all and the main one's prefixes.
func loadPlans() ([]*plan, error) {
	collection, err := phonenumbers.MetadataCollection()
	if err != nil {
		return nil, fmt.Errorf("load metadata: %w", err)
	}
	byCode := make(map[int]*plan)
	for _, region := range collection.GetMetadata() {
		code := int(region.GetCountryCode())
		p := byCode[code]
		if p == nil {
			p = &plan{code: code, region: phonenumbers.GetRegionCodeForCountryCode(code)}
			byCode[code] = p
		}
		p.addLengths(region)
		zero, err := canBegin(region.GetGeneralDesc().GetNationalNumberPattern(), "01", "02", "03", "04", "05", "06", "07", "08", "09")
		if err != nil {
			return nil, fmt.Errorf("region %s: %w", region.GetId(), err)
		}
		p.leadingZero = p.leadingZero || zero
		if region.GetId() != p.region {
			continue
		}
		if err := p.setPrefixes(region); err != nil {
			return nil, fmt.Errorf("region %s: %w", p.region, err)
		}
	}
	return slices.SortedFunc(maps.Values(byCode), func(a, b *plan) int {
		return cmp.Compare(a.code, b.code)
	}), nil
}

func (p *plan) addLengths(region *phonenumbers.PhoneMetadata) {
	general := region.GetGeneralDesc().GetPossibleLength()
	p.lengths = union(p.lengths, general)
	for _, kind := range []*phonenumbers.PhoneNumberDesc{region.GetMobile(), region.GetFixedLine()} {
		switch lengths := kind.GetPossibleLength(); {
		case len(lengths) == 0: // the metadata omits a list that repeats the general one
			p.subscriber = union(p.subscriber, general)
		case lengths[0] != -1: // which stands for no numbers of this kind
			p.subscriber = union(p.subscriber, lengths)
		}
	}
}

func (p *plan) setPrefixes(region *phonenumbers.PhoneMetadata) error {
	p.trunks = slices.Clone(extraTrunks[p.code])
	if trunk := region.GetNationalPrefix(); trunk != "" {
		p.trunks = union(p.trunks, []string{trunk})
	}
	slices.SortStableFunc(p.trunks, func(a, b string) int { return cmp.Compare(len(b), len(a)) })

	if pattern := region.GetInternationalPrefix(); pattern != "" {
		exits, err := expand(pattern)
		if err != nil {
			return fmt.Errorf("exit codes %s: %w", pattern, err)
		}
		p.exits = union(exits, extraExits[p.code])
	}
	return nil
}

// union returns the values of a and b in order, each once.
func union[T cmp.Ordered](a, b []T) []T {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
