package chatdb

// A Chat is a row of the chat table. The zero Chat stands for none.
type Chat struct {
	ID            int64
	GUID          string
	Identifier    string // of a direct chat, the other person's address
	Name          string
	Login         string // the owner's account in this chat
	LastRead      int64  // the stored date up to which the owner has read it, or 0
	LastAddressed string // last_addressed_handle
	Direct        bool
	Junk          bool
}

// A Membership is a stored address in a chat.
type Membership struct {
	Handle  int64 // its row in the handle table; 0 if the chat has only its Identifier
	Address string
	Chat    Chat     // zero for a handle that is in no chat
	Members []string // of a direct chat: the address of each of its handles
}

// Clues are what a row says of its own place, for when it is joined to no chat.
type Clues struct {
	CloudChat string // ck_chat_id
	InRoom    bool   // it has a group's room name
	Handle    int64  // 0 for none
	Address   string // of that handle
	Service   string
	FromMe    bool
	Finished  bool // marked sent, delivered or failed
}
