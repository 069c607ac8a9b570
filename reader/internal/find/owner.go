package find

import "github.com/sendproof/sendproof/handle"

// CallingCode returns the owner's, by the chats' logins and the newest rows. It
// is 0 unless they tell one, and agree.
func (v View) CallingCode() handle.CallingCode {
	return v.addresses().owner.With(v.RecentCallerIDs()...).CallingCode()
}
