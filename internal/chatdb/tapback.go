package chatdb

// A tapback's message.associated_message_type is one of these, plus its index in
// [Tapbacks].
const (
	TapbackAdded   = 2000
	TapbackRemoved = 3000
)

// Tapbacks names the kinds of tapback.
var Tapbacks = [...]string{"love", "like", "dislike", "laugh", "emphasis", "question", "emoji", "sticker"}

// EmojiTapback is the kind whose emoji is in message.associated_message_emoji.
const EmojiTapback = 6

// The associated_message_type of the reactions that are no tapbacks.
const (
	PlacedSticker = 1000 // stuck on a message, which can have many
	Vote          = 4000 // in a poll
)
