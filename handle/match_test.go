package handle_test

import (
	"testing"

	"github.com/sendproof/sendproof/handle"
)

var rules = []struct {
	name, a, b string
	account    handle.CallingCode
	want       bool
}{
	{"emails ignore case", "JOSÉ@example.com", "josé@EXAMPLE.com", 0, true},
	{"accents count", "jose@example.com", "josé@example.com", 0, false},
	{"the Kelvin sign is not k", "\u212aim@example.com", "kim@example.com", 0, false},
	{"dots count", "s.am@example.com", "sam@example.com", 0, false},
	{"plus tags count", "sam+a@example.com", "sam@example.com", 0, false},
	{"an email is not its digits", "4155550123@example.com", "4155550123", 1, false},
	{"a business id is itself", "urn:biz:0a", "urn:biz:0A", 1, true},
	{"another business id", "urn:biz:0a", "urn:biz:0b", 1, false},
	{"a short code", "262-966", "262966", 44, true},
	{"a short code is not a suffix", "550123", "+14155550123", 1, false},
	{"three digits are not a national number", "611", "+1611", 1, false},
	{"four digits can be, with no account", "4002", "+6834002", 0, true},
	{"four digits stay at home with an account", "4002", "+6834002", 1, false},

	{"00 with no account", "0044 7700 900123", "+447700900123", 0, true},
	{"00 where it is not the exit code", "0044 7700 900123", "+447700900123", 1, true},
	{"00 and no real code", "00999 1234567", "+9991234567", 0, false},
	{"00 and no possible length", "0044 7700 9001", "+4477009001", 0, false},
	{"Australia's exit code", "0011 44 7700 900123", "+447700900123", 61, true},
	{"Russia's exit code", "8 10 44 7700 900123", "+447700900123", 7, true},
	{"Japan's exit code", "010 44 7700 900123", "+447700900123", 81, true},
	{"an exit code with a free digit", "018 44 7700 900123", "+447700900123", 65, true},
	{"Israel's unlisted exit code", "0105 44 7700 900123", "+447700900123", 972, true},
	{"another country's exit code", "011 44 7700 900123", "+447700900123", 33, false},
	{"Australia's exit code with no account", "0011 44 7700 900123", "+447700900123", 0, false},
	{"the account's exit code comes first", "001 65 6234 5678", "+6562345678", 66, true},
	{"and then plain 00 does not count", "001 65 6234 5678", "+16562345678", 66, false},
	{"plain 00 when the account's leaves no number", "001 415 555 0123", "+14155550123", 66, true},
	{"two readings: not the first", "001 65 6234 5678", "+16562345678", 852, false},
	{"two readings: not the second", "001 65 6234 5678", "+6562345678", 852, false},
	{"two exit codes, one number", "011 44 7700 900123", "00 44 7700 900123", 1, true},
	{"011 and ten digits with no account", "011 65 6234 5678", "+6562345678", 0, true},
	{"011 and nine digits with no account", "011 376 312 345", "+376312345", 0, false},
	{"011 and nine digits from North America", "011 376 312 345", "+376312345", 1, true},

	{"international numbers in two countries", "+14155550123", "+914155550123", 1, false},
	{"an international number is not national", "+4155550123", "+14155550123", 1, false},
	{"a zero that makes it too long", "+44 07700 900123", "+447700900123", 0, true},
	{"the same after an exit code", "0044 07700 900123", "+447700900123", 0, true},
	{"a zero that leaves a possible length", "+49 030 123456", "+4930123456", 0, true},
	{"the same in India", "+91 08123 456789", "+918123456789", 1, true},
	{"in Australia", "+61 0412 345 678", "+61412345678", 0, true},
	{"in Japan", "+81 090-1234-5678", "+819012345678", 0, true},
	{"after an exit code", "0049 0171 1234567", "+491711234567", 44, true},
	{"a freephone number keeps its zeros", "+81 0037 12345", "+8103712345", 0, false},
	{"only one zero goes", "+49 00171 1234567", "+491711234567", 0, false},
	{"a zero that begins a number", "+39 06 1234 5678", "+39612345678", 0, false},
	{"a zero where it is no trunk prefix", "+30 0212 345 6789", "+302123456789", 0, false},
	{"the same zero in brackets", "+49 (0)30 123456", "+4930123456", 0, true},
	{"a zero whose loss does not help", "+44 07700 9001234", "+4477009001234", 0, false},
	{"Italy keeps its zero", "+39 0612345678901", "+39612345678901", 0, false},
	{"Ivory Coast keeps its zero", "+225 (0)1 23 45 67 89", "+2250123456789", 0, true},
	{"Benin keeps its zero", "+229 (0)1 95 12 34 56", "+2290195123456", 0, true},
	{"Gabon keeps its zero", "+241 06 03 12 34 5", "+24160312345", 0, false},
	{"Congo keeps its zero", "+242 (0)6 123 4567", "+242061234567", 0, true},
	{"San Marino keeps its zero", "+378 (0)549 886377", "+3780549886377", 0, true},
	{"Mexico's 1 and ten digits", "+52 1 55 1234 5678", "+525512345678", 0, true},
	{"Mexico's 1 and a national number", "55 1234 5678", "+5215512345678", 52, true},
	{"Mexico's 1 and nine digits", "+52 1 55 1234 567", "+52551234567", 0, false},
	{"Mexico's rule elsewhere", "+58 1 55 1234 5678", "+585512345678", 0, false},

	{"national, in the account's country", "07700 900123", "+447700900123", 44, true},
	{"national, in another country", "07700 900123", "+447700900123", 33, false},
	{"national, with no account", "07700 900123", "+447700900123", 0, true},
	{"national, under a code of no country", "1234 5678", "+80012345678", 0, false},
	{"an account that does not exist", "4155550123", "+14155550123", 999, false},
	{"an account past the table", "4155550123", "+14155550123", 1000, false},

	{"North America's trunk", "1 415 555 0123", "+14155550123", 1, true},
	{"the Marshall Islands' trunk", "1 235 1234", "+6922351234", 692, true},
	{"Russia's trunk", "8 912 345 67 89", "+79123456789", 0, true},
	{"a Russian number that begins with 8", "812 345 67 89", "+78123456789", 7, true},
	{"Belarus with 8", "8 29 491 19 11", "+375294911911", 375, true},
	{"Belarus with 8 0", "8 029 491 19 11", "+375294911911", 375, true},
	{"Belarus keeps an 8 of a whole number", "829 491 191", "+37529491191", 375, false},
	{"Lithuania's two trunks", "8 612 34567", "0 612 34567", 370, true},
	{"Hungary's trunk", "06 20 123 4567", "+36201234567", 0, true},
	{"half of Hungary's trunk", "0 20 123 4567", "+36201234567", 36, false},
	{"a zero goes even from a whole number's length", "030 123456", "+4930123456", 49, true},
	{"no trunk in Spain", "0612 345 678", "+34612345678", 34, false},
	{"no zero in North America", "0415 555 0123", "+14155550123", 1, false},
	{"a trunk that leaves no possible length", "06 39 98 12 3", "+3363998123", 33, false},

	{"two national numbers that differ by the trunk", "07700 900123", "7700900123", 44, true},
	{"the same with no account", "07700 900123", "7700900123", 0, false},
	{"the same where there is no trunk", "0612345678", "612345678", 34, false},

	{"eleven digits without a plus", "33639981234", "+33639981234", 0, true},
	{"the same from another country", "33639981234", "+33639981234", 1, true},
	{"ten digits without a plus", "6562345678", "+6562345678", 0, false},
	{"a possible national number stays national", "13812345678", "+13812345678", 86, false},
	{"so does one with a trunk", "81312345678", "+81312345678", 7, false},

	{"Argentina's 15 after two digits", "011 15 2345 6789", "+5491123456789", 0, true},
	{"Argentina's 15 after three digits", "0351 15 234 5678", "+5493512345678", 54, true},
	{"Argentina's 15 after four, without the trunk", "2257 15 60 9155", "+5492257609155", 54, true},
	{"Argentina's 15 is not a landline", "011 15 2345 6789", "+541123456789", 54, false},
	{"Argentina's 15 after no area code", "0451 15 234 5678", "+5494512345678", 54, false},
	{"Argentina's 9 needs the 15", "011 2345 6789", "+5491123456789", 54, false},
	{"Brazil's carrier and a mobile", "0 21 11 96123 4567", "+5511961234567", 55, true},
	{"Brazil's carrier and a landline", "0 15 11 2345 6789", "+551123456789", 0, true},
	{"no such carrier in Brazil", "0 10 11 96123 4567", "+5511961234567", 55, false},
	{"a Brazilian area code that is also a carrier", "021 96123 4567", "+5521961234567", 55, true},
	{"Gabon's zero before eight digits", "074 12 34 56", "+24174123456", 241, true},
	{"Gabon's zero before seven digits", "06 03 12 34", "+2416031234", 241, false},
	{"an Italian landline stored without its zero", "06 1234 5678", "+39612345678", 0, true},
	{"not if it would be a mobile", "0331 234567", "+39331234567", 39, false},
	{"not if it would be another landline", "0099 123456", "+39099123456", 39, false},
	{"not if it is too short to be Italian", "06123", "+396123", 39, false},
	{"not if the zero was never typed", "6 1234 5678", "+390612345678", 39, false},
}

func TestMatch(t *testing.T) {
	for _, tt := range rules {
		t.Run(tt.name, func(t *testing.T) { checkPair(t, tt.a, tt.b, tt.account, tt.want) })
	}
}

func TestZeroHandleMatchesNothing(t *testing.T) {
	var zero handle.Handle
	for _, other := range []handle.Handle{zero, mustParse(t, "611")} {
		if handle.Match(zero, other, 0) || handle.MayMatch(zero, other) || handle.Pick(zero, []handle.Stored{{Handle: other}}) != nil {
			t.Errorf("the zero Handle matches %v", other)
		}
	}
}

func TestMayMatch(t *testing.T) {
	tests := []struct {
		name, a, b string
		want       bool
	}{
		{"with no account", "4155550123", "+14155550123", true},
		{"only with Australia's exit code", "0011 44 7700 900123", "+447700900123", true},
		{"only with an account's trunk", "07700900123", "7700900123", true},
		{"two countries", "+14155550123", "+914155550123", false},
		{"only the last digits agree", "2027770123", "+14155550123", false},
		{"one email", "Sam@example.com", "sam@example.com", true},
		{"two emails", "kim@example.com", "sam@example.com", false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			a, b := mustParse(t, tt.a), mustParse(t, tt.b)
			if ab, ba := handle.MayMatch(a, b), handle.MayMatch(b, a); ab != tt.want || ba != tt.want {
				t.Errorf("MayMatch(%q, %q) = %v, and reversed %v; want %v", tt.a, tt.b, ab, ba, tt.want)
			}
		})
	}
}
