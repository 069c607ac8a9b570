package main

// These prefixes are in use although the metadata does not list them. They are
// the only part of the table that is written by hand. Rules that take more than
// a prefix are in handle/local.go.

var extraTrunks = map[int][]string{
	370: {"8"},  // Lithuania moved from 8 to 0, and address books have both.
	375: {"80"}, // Belarus writes a 0 between the trunk and the area code.
	992: {"8"},  // Tajikistan's numbers are still written with the old trunk.
}

var extraExits = map[int][]string{
	972: {"0105"}, // Israel
}
