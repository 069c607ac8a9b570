// Package handle decides whether two spellings name one Messages address.
//
// Contacts says "(267) 361-8369" where Messages stores "+12673618369". [Parse]
// reads either into a [Handle], [Match] compares two handles, and [Pick] tells
// whether the stored handles that match a typed one are one person or several.
//
// A wrong match is far worse than a miss, so numbers are compared whole and
// never by their endings. The computer's region plays no part: Messages reads a
// national number by the country of the sending account, which [AccountCode]
// finds.
//
// The package does no I/O, and is safe for concurrent use.
package handle

//go:generate go run ../internal/gentables tables.go
