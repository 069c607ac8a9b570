package window

import (
	"context"
	"errors"
)

const (
	sidebarLevels   = 8
	sidebarElements = 400
	selectedRows    = 3
	rowLevels       = 4 // the row itself is the first
	rowElements     = 30
)

// errUnsure means that the selected row may not be what the window shows.
var errUnsure = errors.New("the sidebar does not tell the pane")

// selectedNames returns the keys of the labels and values in the rows that are
// selected in a window's sidebar. With an error it returns none.
func selectedNames(ctx context.Context, win probe) ([]string, error) {
	var s sidebarSearch
	if err := s.look(ctx, win, 0); err != nil || s.leftmost == nil {
		return nil, err
	}
	rows, err := s.leftmost.children(ctx, SelectedRows, 0, selectedRows)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, row := range rows.nodes {
		var r rowReading
		if err := r.read(ctx, row, 1); err != nil {
			return nil, err
		}
		names = append(names, r.names...)
	}
	return names, nil
}

// A sidebarSearch finds a window's leftmost list, and anything that would make
// its selection misleading: a sheet over the pane, or search results in it.
type sidebarSearch struct {
	leftmost *probe
	x        int
	seen     int
}

func (s *sidebarSearch) look(ctx context.Context, p probe, level int) error {
	switch {
	case p.is("AXSheet"):
		return errUnsure
	case listRoles[p.role]:
		return s.noteList(ctx, p)
	case p.is("AXSearchField"):
		text, chars, err := p.value(ctx)
		if err != nil {
			return err
		}
		if text != "" || chars > 0 {
			return errUnsure
		}
	}
	if level == sidebarLevels {
		return nil
	}
	b, err := p.children(ctx, AllChildren, 0, sidebarElements)
	if err != nil {
		return err
	}
	if s.seen += len(b.nodes); s.seen > sidebarElements || b.total > len(b.nodes) {
		return errUnsure
	}
	for _, n := range b.nodes {
		child, err := newProbe(ctx, n)
		if err == nil {
			err = s.look(ctx, child, level+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sidebarSearch) noteList(ctx context.Context, p probe) error {
	info, err := p.info(ctx)
	switch {
	case err != nil:
		return err
	case info.Frame == nil:
		return errUnsure
	case s.leftmost == nil || info.Frame.Min.X < s.x:
		s.leftmost, s.x = &p, info.Frame.Min.X
	}
	return nil
}

// A rowReading collects the names in one row.
type rowReading struct {
	names []string
	seen  int
}

func (r *rowReading) read(ctx context.Context, n Node, level int) error {
	if r.seen++; r.seen > rowElements {
		return nil
	}
	p, info, err := inspect(ctx, n)
	if err != nil {
		return err
	}
	e, _, err := describe(ctx, p, info)
	if err != nil {
		return err
	}
	r.names = append(r.names, paneKey(e.Label), paneKey(e.Value))
	if level == rowLevels {
		return nil
	}
	b, err := p.children(ctx, AllChildren, 0, rowElements)
	for _, child := range b.nodes {
		if err := r.read(ctx, child, level+1); err != nil {
			return err
		}
	}
	return err
}
