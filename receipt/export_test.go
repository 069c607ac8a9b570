package receipt

// LookupQueries lets the tests ask for the plans.
var LookupQueries = []string{queries[lockIfNew], queries[firstOfAny], queries[firstOfCaller]}

// Unprepared returns the queries that s compiles anew at each use.
func (s *Store) Unprepared() (slow []string) {
	for i, prepared := range s.prepared {
		if prepared == nil {
			slow = append(slow, queries[i])
		}
	}
	return slow
}
