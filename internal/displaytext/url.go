package displaytext

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	schemePattern = `[A-Za-z][A-Za-z0-9+.-]*:`
	hostPattern   = `(?:` +
		`(?:[\pL\pM\pN_-]+\.)+(?:(?i:xn--)[A-Za-z0-9-]+|(?:\pL\pM*){2,})\.?` +
		`|\d{1,3}(?:\.\d{1,3}){3}` +
		`|\[[0-9A-Fa-f.]*:[0-9A-Fa-f:.]+\]` +
		`|\b(?i:localhost)` +
		`)(?::\d+)?`
)

var (
	urlStart = regexp.MustCompile(`^/|` + schemePattern + `.|` + hostPattern + `[/?#]`)
	bareHost = regexp.MustCompile(`^` + hostPattern + `[^\pL\pN]*$`) // a bracket or a comma may follow
	password = regexp.MustCompile(`[\pL\pN._~%+-]*:.*@(` + hostPattern + `)`)

	// What follows this colon is no port, so it is the start of a password.
	unendedLogin   = regexp.MustCompile(`(?:^|:)//([^/?#:\[]*:(?:\d*[^/?#@\d][^/?#@]*)?)(?:/|$)`)
	endsInPassword = regexp.MustCompile(`^(?i:https?)://[^/@:\[]*:\d*\pL[^/@]*$`)

	// After these schemes, name@host is an address and not a password.
	addressScheme = regexp.MustCompile(`^[^:]*\b(?i:mailto|sms|imessage|facetime|facetime-audio|sips?|xmpp):`)
)

// scrubURLs removes from clean text the parts of each URL that can hold a
// secret: the query, the fragment, a login and opaque path segments.
func scrubURLs(clean string) string {
	tokens := strings.Split(clean, " ")
	for i, token := range tokens {
		if !strings.ContainsAny(token, ":/?#") {
			continue // most words, and far quicker than urlStart
		}
		// Clean keeps some invisible characters, which must not hide a URL either.
		visible := strings.Map(dropInvisible, token)
		if scrubbed := scrubToken(visible); scrubbed != visible {
			tokens[i] = scrubbed
		}
	}
	return strings.Join(tokens, " ")
}

func dropInvisible(r rune) rune {
	if unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
		return -1
	}
	return r
}

func scrubToken(token string) string {
	found := urlStart.FindStringIndex(token)
	if found == nil {
		return token
	}
	start, query := found[0], ""
	if end := strings.IndexAny(token[start:], "?#"); end >= 0 {
		token, query = token[:start+end], token[start+end:]
	}
	token = token[:start] + dropUnescapedLogin(token[start:], query)

	parts := strings.Split(token, "/")
	first := strings.Count(token[:start], "/") // the part in which the URL starts
	for i := first; i < len(parts); i++ {
		authority := i >= first+2 && parts[i-1] == "" && (strings.HasSuffix(parts[i-2], ":") || i == 2 && parts[0] == "")
		if authority {
			// Here even a name with no password is dropped: it is often a token.
			parts[i] = parts[i][strings.LastIndexByte(parts[i], '@')+1:]
		} else {
			parts[i] = dropPassword(parts[i])
		}
		if i > first && isOpaque(parts[i]) && !(authority && bareHost.MatchString(parts[i])) {
			parts[i] = "…"
		}
	}
	return strings.Join(parts, "/")
}

// dropUnescapedLogin removes a login whose password holds a bare /, ? or #, as
// generated ones do. If the login ends in what was cut as the query, the host
// goes too, since it cannot be told from a part of a real query. A web address
// that ends inside a password, before its @, loses that login too.
func dropUnescapedLogin(url, query string) string {
	found := unendedLogin.FindStringSubmatchIndex(url)
	if found == nil {
		return url
	}
	login, firstSlash := found[2], found[3]
	if at := strings.LastIndexByte(url, '@'); at > firstSlash {
		return url[:login] + url[at+1:]
	}
	if endsInPassword.MatchString(url) || strings.Contains(query, "@") {
		return url[:login] + "…"
	}
	return url
}

func dropPassword(part string) string {
	scheme := addressScheme.FindString(part)
	return scheme + password.ReplaceAllString(part[len(scheme):], "$1")
}

func isOpaque(segment string) bool {
	n := utf8.RuneCountInString(segment)
	return n >= 32 || n >= 16 && strings.ContainsFunc(segment, unicode.IsLetter) && strings.ContainsFunc(segment, unicode.IsDigit)
}
