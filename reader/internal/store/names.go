package store

// A NamedGroup is a group's chat that has a name.
type NamedGroup struct{ GUID, Name string }

// NamedGroups returns them all. The caller must not change the slice.
func (tx *Tx) NamedGroups() []NamedGroup {
	return remember(tx, func(m *memo) *[]NamedGroup { return &m.namedGroups }, func(g *NamedGroup) []any { return []any{&g.GUID, &g.Name} },
		`SELECT guid, {chat.display_name} FROM chat WHERE {chat.display_name} != '' AND NOT `+isDirect+` ORDER BY ROWID`)
}

// RecentCallerIDs returns the owner's addresses as the newest rows have them. A
// login is often an email address, also for messages that use the owner's number.
func (tx *Tx) RecentCallerIDs() []string {
	return remember(tx, func(m *memo) *[]string { return &m.callerIDs }, itself[string],
		`SELECT DISTINCT id FROM (SELECT {message.destination_caller_id} AS id FROM message ORDER BY ROWID DESC LIMIT 100) WHERE id != ''`)
}

// remember is like all, and keeps the rows in a field of the memo.
func remember[T any](tx *Tx, field func(*memo) *[]T, fields func(*T) []any, query string) []T {
	if tx.Failed() {
		return nil
	}
	kept := field(tx.memo)
	if *kept == nil { // a failure ends the connection, and the memo with it
		*kept = append([]T{}, all(tx, fields, query)...)
	}
	return *kept
}
