package typedstream

import "testing"

func TestTheUsualOpeningsFollowTheGrammar(t *testing.T) {
	for _, opening := range []string{plainOpening, mutableOpening} {
		d := decoder{archive: []byte(opening)}
		d.followGrammar()
		if d.err != nil || d.at != len(opening) {
			t.Errorf("read %d of %d bytes: %v", d.at, len(opening), d.err)
		}
	}
}
