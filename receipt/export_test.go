package receipt

// LookupQueries lets the tests ask for the plans.
var LookupQueries = []string{queries[lockIfNew], queries[firstOfAny], queries[firstOfCaller]}
