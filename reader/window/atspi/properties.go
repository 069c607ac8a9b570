package atspi

import (
	"cmp"
	"context"

	"github.com/godbus/dbus/v5"
)

// properties are those of the Accessible interface that are used.
type properties struct {
	name, description, id string
	childCount            int32
}

// fetchProperties leaves empty any property that the app fails to give.
func (n *node) fetchProperties(ctx context.Context, into *properties) error {
	if n.toolkit.survivesGetAll {
		var all map[string]dbus.Variant
		if err := n.send(ctx, getProperties, accessible).storeIfAny(&all); err != nil {
			return err
		}
		if all != nil {
			into.name, _ = all["Name"].Value().(string)
			into.description, _ = all["Description"].Value().(string)
			into.id, _ = all["AccessibleId"].Value().(string)
			into.childCount, _ = all["ChildCount"].Value().(int32)
			return nil
		}
	}
	get := func(name string) reply { return n.send(ctx, getProperty, accessible, name) }
	name, description, id, childCount := get("Name"), get("Description"), get("AccessibleId"), get("ChildCount")
	return cmp.Or(name.storeIfAny(&into.name), description.storeIfAny(&into.description),
		id.storeIfAny(&into.id), childCount.storeIfAny(&into.childCount))
}
