// Gentables writes package handle's table of numbering plans from the metadata
// of github.com/nyaruka/phonenumbers. It is run by "go generate ./handle".
//
// Usage:
//
//	gentables file
package main

import (
	"log"
	"os"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("gentables: ")
	if len(os.Args) != 2 {
		log.Fatal("expected the file to write: try go generate ./handle")
	}
	plans, err := loadPlans()
	if err != nil {
		log.Fatal(err)
	}
	source, err := render(plans)
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[1], source, 0o666); err != nil {
		log.Fatal(err)
	}
}
