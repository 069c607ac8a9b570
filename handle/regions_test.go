package handle_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nyaruka/phonenumbers"

	"github.com/sendproof/sendproof/handle"
)

func metadata() []*phonenumbers.PhoneMetadata {
	collection, err := phonenumbers.MetadataCollection()
	if err != nil {
		panic(err)
	}
	return collection.GetMetadata()
}

// validNumbers returns a region's example of each kind of number, and others
// made from it by changing one digit after another while it stays valid.
func validNumbers(m *phonenumbers.PhoneMetadata, rng *rand.Rand) []*phonenumbers.PhoneNumber {
	var numbers []*phonenumbers.PhoneNumber
	prefix := "+" + strconv.Itoa(int(m.GetCountryCode()))
	for _, kind := range []*phonenumbers.PhoneNumberDesc{
		m.GetMobile(), m.GetFixedLine(), m.GetVoip(), m.GetPager(), m.GetPersonalNumber(),
		m.GetTollFree(), m.GetPremiumRate(), m.GetSharedCost(), m.GetUan(), m.GetVoicemail(),
	} {
		national := kind.GetExampleNumber()
		if national == "" {
			continue
		}
		for next, tries := national, 0; tries < 4; next, tries = changeDigit(national, rng), tries+1 {
			n, err := phonenumbers.Parse(prefix+next, "")
			if err == nil && phonenumbers.IsValidNumber(n) && phonenumbers.GetNationalSignificantNumber(n) == next {
				numbers, national = append(numbers, n), next
			}
		}
	}
	return numbers
}

func changeDigit(digits string, rng *rand.Rand) string {
	b := []byte(digits)
	i := rng.IntN(len(b))
	b[i] = '0' + (b[i]-'0'+1+byte(rng.IntN(9)))%10
	return string(b)
}

// A printed number is a spelling, with an account from which it can be dialled.
type printed struct {
	text    string
	account handle.CallingCode
}

func everyFormat(n *phonenumbers.PhoneNumber, rng *rand.Rand) []printed {
	home := handle.CallingCode(n.GetCountryCode())
	var all []printed
	for _, format := range []phonenumbers.PhoneNumberFormat{phonenumbers.E164, phonenumbers.INTERNATIONAL, phonenumbers.RFC3966} {
		text := phonenumbers.Format(n, format)
		all = append(all, printed{text, 0}, printed{text, home}, printed{text, 1})
	}
	if c := slowCountries()[strconv.Itoa(int(home))]; slices.Contains(c.trunks, "0") && !c.leadingZero && !n.GetItalianLeadingZero() {
		all = append(all, printed{"+" + c.code + " 0" + phonenumbers.GetNationalSignificantNumber(n), 0})
	}
	// Phonenumbers prints Argentine mobiles with "09" in place of the area code.
	text := phonenumbers.Format(n, phonenumbers.NATIONAL)
	misprinted := home == 54 && strings.HasPrefix(text, "09 15")
	if !misprinted && phonenumbers.GetRegionCodeForCountryCode(int(home)) != phonenumbers.REGION_CODE_FOR_NON_GEO_ENTITY {
		all = append(all, printed{text, 0}, printed{text, home})
	}
	for _, from := range []string{"US", "GB", "AU", "RU", "JP", metadata()[rng.IntN(len(metadata()))].GetId()} {
		account := handle.CallingCode(phonenumbers.GetCountryCodeForRegion(from))
		text := phonenumbers.FormatOutOfCountryCallingNumber(n, from)
		// For some countries phonenumbers prints the pattern of the exit codes, as in "0[01] 247…".
		if account != 0 && account != home && !strings.ContainsAny(text, `[|(\`) {
			all = append(all, printed{text, account})
		}
	}
	return all
}

func TestEveryRegionsNumbersMatchThemselvesAndNotTheirNeighbours(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	for _, m := range metadata() {
		numbers := validNumbers(m, rng)
		if len(numbers) == 0 {
			t.Errorf("region %s has no numbers to test", m.GetId())
		}
		for _, n := range numbers {
			code, national := strconv.Itoa(int(n.GetCountryCode())), phonenumbers.GetNationalSignificantNumber(n)
			stored := "+" + code + national
			if got := handle.AccountCode("P:" + stored); int32(got) != n.GetCountryCode() {
				t.Errorf("AccountCode(P:%s) = %d", stored, got)
			}
			neighbours := []string{
				"+" + code + changeDigit(national, rng),
				stored + strconv.Itoa(rng.IntN(10)),
				stored[:len(stored)-1],
			}
			// With no account, a national number is meant to match in any country.
			abroad := "+33" + national
			if code == "33" {
				abroad = "+34" + national
			}
			for _, p := range everyFormat(n, rng) {
				// From Hong Kong, "00 1 570…" is also "001 57 0…", and is meant to match neither.
				readings := slowReadings(mustParse(t, p.text).Address(), slowCountries()[strconv.Itoa(int(p.account))])
				checkPair(t, p.text, stored, p.account, len(readings) < 2)
				others := neighbours
				if p.account != 0 {
					others = slices.Concat(neighbours, []string{abroad})
				}
				for _, other := range others {
					checkPair(t, p.text, other, p.account, false)
				}
			}
		}
	}
}
