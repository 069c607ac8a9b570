package handle_test

import (
	"fmt"
	"log"

	"github.com/sendproof/sendproof/handle"
)

func ExampleSame() {
	account := handle.AccountCode("P:+14155550100")
	fmt.Println(handle.Same("(267) 361-8369", "+12673618369", account))
	fmt.Println(handle.Same("(267) 361-8369", "+912673618369", account))
	// Output:
	// true
	// false
}

func ExampleParse() {
	h, err := handle.Parse("+44 (0)7700 900123 ext. 45")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(h, h.Address())

	_, err = handle.Parse("Sam Jones")
	fmt.Println(err)
	// Output:
	// [phone number] +447700900123
	// handle: expected one phone number or email address, not a name or a list
}

func ExampleAccountCode() {
	fmt.Println(handle.AccountCode("P:+447700900100"))
	fmt.Println(handle.AccountCode("E:sam@example.com"))
	// Output:
	// 44
	// 0
}

func ExampleMatch() {
	typed, _ := handle.Parse("07700 900123")
	stored, _ := handle.Parse("+447700900123")
	fmt.Println("from Britain:", handle.Match(typed, stored, 44))
	fmt.Println("from France:", handle.Match(typed, stored, 33))
	fmt.Println("from an email account:", handle.Match(typed, stored, 0))
	// Output:
	// from Britain: true
	// from France: false
	// from an email account: true
}

func ExampleMayMatch() {
	a, _ := handle.Parse("07700 900123")
	b, _ := handle.Parse("7700 900123")
	fmt.Println(handle.Match(a, b, 0), handle.MayMatch(a, b))
	// Output: false true
}

// With no account to settle the country, a national number can be two people.
func ExamplePick() {
	var history []handle.Stored
	for _, id := range []string{"+12673618369", "sam@example.com", "+912673618369", "+12673618369(smsft)"} {
		h, err := handle.Parse(id)
		if err != nil {
			log.Fatal(err)
		}
		history = append(history, handle.Stored{Handle: h})
	}
	typed, _ := handle.Parse("(267) 361-8369")
	fmt.Println(handle.Pick(typed, history))
	// Output: [[0 3] [2]]
}
