package chatdb

import "strings"

// The services on which a message can be sent.
const (
	IMessage = "iMessage"
	SMS      = "SMS"
	RCS      = "RCS"
)

// AnyService begins the GUID of every chat from macOS 26 on.
const AnyService = "any"

// Service returns the service with this name, in any case, or "" if there is none.
func Service(name string) string {
	for _, service := range []string{IMessage, SMS, RCS} {
		if strings.EqualFold(name, service) {
			return service
		}
	}
	return ""
}

// IsNumber reports whether a cleaned address is a phone number or a short code,
// and so neither an email address nor a business id.
func IsNumber(address string) bool {
	return address != "" && strings.Trim(address, "+0123456789") == ""
}

// NotRegistered is the value of message.error when the recipient does not have
// the service.
const NotRegistered = 22
