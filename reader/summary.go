package reader

import (
	"context"
	"slices"
	"time"
)

// A summary finds out what a Chat tells of a whole conversation. Like a scan, it
// can stop, and go on in a later snapshot.
type summary struct {
	chats  activities
	loose  *scan // nil before it has begun
	unread unreadTally
}

// run goes on until the summary is done, or until a deadline that is not zero.
func (sum *summary) run(ctx context.Context, s *session, c *conversation, deadline time.Time) (done bool, err error) {
	if done, err = sum.findActivity(ctx, s, c, deadline); !done {
		return false, err
	}
	return sum.unread.run(ctx, s, deadline)
}

// findActivity is the part of run that fills sum.chats. It leaves out the loose
// rows that are older than the conversation's newest good message.
func (sum *summary) findActivity(ctx context.Context, s *session, c *conversation, deadline time.Time) (done bool, err error) {
	if sum.loose == nil {
		if sum.chats, err = s.joinedActivities(ctx, c.chats); err != nil {
			return false, err
		}
		sum.loose = sum.chats.scanLoose(c, s.looseSources(c), sum.chats.sum().good.date)
	}
	return sum.loose.run(ctx, s, deadline)
}

// describe describes the conversation by the chat with this GUID, or else by its
// most recently active.
func (sum *summary) describe(ctx context.Context, s *session, c *conversation, guid string) (Chat, error) {
	face := sum.chats.mostRecent(c.chats)
	if i := slices.IndexFunc(c.chats, func(chat chatRow) bool { return chat.guid == guid }); i >= 0 {
		face = c.chats[i]
	}
	return s.describe(ctx, c, face, sum.chats.sum(), &sum.unread)
}
