package handle

import "unicode"

// businessPrefix begins the address of a company in Messages for Business.
const businessPrefix = "urn:biz:"

// cleanBusiness writes the business address with the given id to buf. The id is
// a UUID, whose case means nothing.
func cleanBusiness(buf []byte, id string) ([]byte, error) {
	buf = append(buf, businessPrefix...)
	for _, r := range id {
		switch {
		case r == '-', r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			buf = append(buf, byte(unicode.ToLower(r)))
		case !isInvisible(r):
			return nil, errBusiness
		}
	}
	if len(buf) == len(businessPrefix) {
		return nil, errBusiness
	}
	return buf, nil
}
