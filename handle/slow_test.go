package handle_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nyaruka/phonenumbers"

	"github.com/sendproof/sendproof/handle"
)

// This file is the matcher written the obvious way. It reads the metadata of
// phonenumbers itself and shares no code or table with the package, so that a
// fault in the generator shows up too.

type slowCountry struct {
	code                string
	geographic          bool
	leadingZero         bool // some number begins with a single 0
	lengths, subscriber []int32
	trunks              []string
	exit                *regexp.Regexp // matches a whole exit code
}

var slowCountries = sync.OnceValue(func() map[string]*slowCountry {
	countries := make(map[string]*slowCountry)
	for _, m := range metadata() {
		code := strconv.Itoa(int(m.GetCountryCode()))
		if countries[code] == nil {
			countries[code] = &slowCountry{code: code, geographic: m.GetId() != "001"}
		}
		c := countries[code]
		c.leadingZero = c.leadingZero || slowLeadingZero(m.GetGeneralDesc().GetNationalNumberPattern())
		general := m.GetGeneralDesc().GetPossibleLength()
		c.lengths = append(c.lengths, general...)
		for _, lengths := range [][]int32{m.GetMobile().GetPossibleLength(), m.GetFixedLine().GetPossibleLength()} {
			if len(lengths) == 0 {
				lengths = general
			}
			c.subscriber = append(c.subscriber, lengths...)
		}
		if m.GetId() == phonenumbers.GetRegionCodeForCountryCode(int(m.GetCountryCode())) {
			c.trunks = strings.Fields(m.GetNationalPrefix())
			exit := m.GetInternationalPrefix()
			if code == "972" {
				exit += "|0105"
			}
			c.exit = regexp.MustCompile("^(?:" + exit + ")$")
		}
	}
	countries["370"].trunks = []string{"8", "0"}
	countries["375"].trunks = []string{"80", "8"}
	countries["992"].trunks = []string{"8"}
	return countries
})

// slowLeadingZero tries each start of three digits, filled up to each length.
func slowLeadingZero(pattern string) bool {
	whole := regexp.MustCompile("^(?:" + pattern + ")$")
	for start := 10; start < 100; start++ {
		for length := 3; length <= 17; length++ {
			if whole.MatchString(fmt.Sprintf("%03d", start) + strings.Repeat("8", length-3)) {
				return true
			}
		}
	}
	return false
}

func hasLength(lengths []int32, digits string) bool {
	return slices.Contains(lengths, int32(len(digits)))
}

// slowSplit returns the country whose code begins digits, if any, and the rest.
func slowSplit(digits string) (*slowCountry, string) {
	for i := range len(digits) + 1 {
		if c := slowCountries()[digits[:i]]; c != nil {
			return c, digits[i:]
		}
	}
	return nil, digits
}

// slowTidy returns the digits of an international number as they should be
// written, and whether it is a possible number.
func slowTidy(digits string) (string, bool) {
	c, rest := slowSplit(digits)
	if c == nil {
		return digits, false
	}
	zeroCounts := slices.Contains([]string{"39", "225", "229", "241", "242", "378"}, c.code)
	mustBeTrunk := slices.Contains(c.trunks, "0") && !c.leadingZero && !strings.HasPrefix(rest, "00") || !zeroCounts && !hasLength(c.lengths, rest)
	if strings.HasPrefix(rest, "0") && mustBeTrunk && hasLength(c.lengths, rest[1:]) {
		rest = rest[1:]
	}
	if c.code == "52" && len(rest) == 11 && rest[0] == '1' {
		rest = rest[1:]
	}
	return c.code + rest, hasLength(c.lengths, rest)
}

// slowReadings returns the possible numbers that follow one of home's exit codes in s.
func slowReadings(s string, home *slowCountry) []string {
	var readings []string
	for i := 1; i < len(s); i++ {
		own := home != nil && home.exit != nil && home.exit.MatchString(s[:i])
		if own || home == nil && s[:i] == "011" && len(s[i:]) >= 10 {
			if digits, possible := slowTidy(s[i:]); possible {
				readings = append(readings, digits)
			}
		}
	}
	return readings
}

// slowInternational returns the digits of s after its plus sign or exit code.
func slowInternational(s string, home *slowCountry) (string, bool) {
	switch readings := slowReadings(s, home); {
	case s[0] == '+':
		digits, _ := slowTidy(s[1:])
		return digits, true
	case len(readings) == 1:
		return readings[0], true
	case len(readings) == 0 && strings.HasPrefix(s, "00"):
		return slowTidy(s[2:])
	}
	return "", false
}

var (
	argentine15      = regexp.MustCompile(`^0?(?:(11)15(\d{8})|([23]\d\d)15(\d{7})|([23]\d{3})15(\d{6}))$`)
	brazilianCarrier = regexp.MustCompile(`^0(?:1[245]|2[1235]|31|4[13]|55|65|99)(\d{10,11})$`)
)

// national returns what follows the calling code when digits are dialled in c.
func (c *slowCountry) national(digits string) string {
	switch {
	case c.code == "54" && argentine15.MatchString(digits):
		return argentine15.ReplaceAllString(digits, "9$1$2$3$4$5$6")
	case c.code == "55" && brazilianCarrier.MatchString(digits):
		return digits[3:]
	case c.code == "241" && len(digits) == 9 && digits[0] == '0':
		return digits[1:]
	}
	for _, trunk := range c.trunks {
		stays := trunk[0] != '0' && hasLength(c.subscriber, digits)
		if rest, ok := strings.CutPrefix(digits, trunk); ok && !stays && hasLength(c.lengths, rest) {
			return rest
		}
	}
	return digits
}

func slowMixed(full, digits string, home *slowCountry) bool {
	if c, rest := slowSplit(full); c != nil && len(rest) >= 4 && (c == home || home == nil && c.geographic) {
		if c.national(digits) == rest {
			return true
		}
		if c.code == "39" && digits == "0"+rest && hasLength(c.lengths, digits) && rest[0] != '0' && rest[0] != '3' {
			return true
		}
	}
	if len(digits) < 11 || home != nil && hasLength(home.lengths, home.national(digits)) {
		return false
	}
	whole, _ := slowTidy(digits)
	return whole == full
}

// slowMatch is handle.Match.
func slowMatch(x, y handle.Handle, account handle.CallingCode) bool {
	a, b := x.Address(), y.Address()
	if strings.ContainsAny(a+b, "@:") {
		return a == b
	}
	home := slowCountries()[strconv.Itoa(int(account))]
	if home == nil && account != 0 {
		home = new(slowCountry)
	}
	fullA, okA := slowInternational(a, home)
	fullB, okB := slowInternational(b, home)
	switch {
	case okA && okB:
		return fullA == fullB
	case okA:
		return slowMixed(fullA, b, home)
	case okB:
		return slowMixed(fullB, a, home)
	}
	return a == b || home != nil && home.national(a) == home.national(b)
}
