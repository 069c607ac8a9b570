package handle_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/handle"
)

func TestPick(t *testing.T) {
	on := func(account handle.CallingCode, s string) handle.Stored {
		return handle.Stored{Handle: mustParse(t, s), Account: account}
	}
	type from = []handle.Stored
	tests := []struct {
		name, typed string
		from        from
		want        [][]int
	}{
		{"nothing matches", "4155550123", from{on(1, "+12027770123")}, nil},
		{"national and international are one", "4155550123",
			from{on(1, "+14155550123"), on(1, "+12027770123"), on(1, "4155550123")}, [][]int{{0, 2}}},
		{"and with no account", "4155550123", from{on(0, "4155550123"), on(0, "+14155550123")}, [][]int{{0, 1}}},
		{"two countries", "2673618369", from{on(0, "+12673618369"), on(0, "+912673618369")}, [][]int{{0}, {1}}},
		{"the account settles the country", "2673618369", from{on(1, "+912673618369"), on(1, "+12673618369")}, [][]int{{1}}},
		{"the same digits on two accounts", "2673618369", from{on(1, "2673618369"), on(91, "2673618369")}, [][]int{{0}, {1}}},
		{"a national number does not join two countries", "2673618369",
			from{on(0, "2673618369"), on(0, "+12673618369"), on(0, "+912673618369")}, [][]int{{0, 1}, {2}}},
		{"it goes with the one that it matches", "07700900123",
			from{on(49, "7700900123"), on(0, "+447700900123"), on(0, "07700900123")}, [][]int{{0}, {1, 2}}},
		{"Italy with and without its zero", "06 1234 5678", from{on(39, "+390612345678"), on(39, "+39612345678")}, [][]int{{0}, {1}}},
		{"Mexico with and without its 1", "55 1234 5678", from{on(52, "+5215512345678"), on(52, "+525512345678")}, [][]int{{0, 1}}},
		{"every way to store one number", "+447700900123",
			from{on(1, "011447700900123"), on(1, "447700900123"), on(44, "07700900123"), on(0, "+4407700900123")}, [][]int{{0, 1, 2, 3}}},
		{"national spellings that do not match each other", "+447700900123",
			from{on(0, "07700900123"), on(0, "7700900123")}, [][]int{{0, 1}}},
		{"a short code on several accounts", "262966", from{on(1, "262966"), on(0, "262966"), on(44, "262966")}, [][]int{{0, 1, 2}}},
		{"seven digits are not a short code", "5550123", from{on(33, "5550123"), on(34, "5550123")}, [][]int{{0}, {1}}},
		{"six digits are a number in some countries", "312345", from{on(376, "312345"), on(298, "312345")}, [][]int{{0}, {1}}},
		{"a short code and a number abroad", "4002", from{on(1, "4002"), on(0, "+6834002")}, [][]int{{0}, {1}}},
		{"the same digits with no account do not join those two", "4002",
			from{on(0, "4002"), on(1, "4002"), on(0, "+6834002")}, [][]int{{0, 2}, {1}}},
		{"an email on several accounts", "sam@example.com",
			from{on(1, "Sam@example.com"), on(1, "kim@example.com"), on(44, "sam@example.com")}, [][]int{{0, 2}}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if diff := cmp.Diff(tt.want, handle.Pick(mustParse(t, tt.typed), tt.from)); diff != "" {
				t.Errorf("Pick(%q) (-want +got):\n%s", tt.typed, diff)
			}
		})
	}
}
