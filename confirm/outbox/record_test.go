package outbox

import (
	"io/fs"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
)

func TestWhatIsNews(t *testing.T) {
	now := time.Date(2026, time.January, 15, 9, 0, 0, 0, time.UTC)
	for _, news := range []confirm.Result{
		{Status: confirm.Sent}, {Reason: confirm.Ambiguous}, {Service: "SMS"}, {GUID: "a"}, {ErrorCode: 22},
		{AfterError: true}, {TimedOut: true}, {DeliveredAt: now}, {ReadAt: now}, {NoReceipt: true}, {Parts: []confirm.Part{{}}},
	} {
		if sameNews(confirm.Result{}, news) || !sameNews(news, news) {
			t.Errorf("no news: %#v", news)
		}
	}
	if !sameNews(confirm.Result{}, confirm.Result{Checks: 1, Waited: time.Second, HistoryErr: fs.ErrPermission}) {
		t.Error("how the check went is news")
	}
}
