package displaytext

import "strings"

var quoteEscaper = strings.NewReplacer(`"`, `\"`, `\`, `\\`)

// Quote puts the result of [Clean] or [Redact] in double quotes that it cannot
// close. Unlike strconv.Quote it leaves every script and emoji readable.
func Quote(clean string) string { return `"` + quoteEscaper.Replace(clean) + `"` }
