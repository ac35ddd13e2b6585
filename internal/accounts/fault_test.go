package accounts

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

// The other commands have pages, and meet their faults in web/ui.
func TestEveryStatementOfARescueFails(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		var faults storetest.Faults
		cfg.Intercept = faults.Intercept
		ctx, f := t.Context(), &fixture{Service: New(storetest.Open(t, cfg)), t: t}
		f.addUser("anna", Viewer)
		f.ok(f.SetDisabled(ctx, "anna", true))
		restore := storetest.OpenRaw(t, cfg).Save()

		for trial := range faults.InTurn() {
			restore()
			var link string
			var failure error
			trial.Run(func() { link, failure = f.Rescue(ctx, "anna") })
			anna, err := f.User(ctx, "anna")
			f.ok(err)
			if failure == nil {
				f.secret(f.SignInByLink(ctx, link))
			}
			if rescued := anna.Role == Admin && !anna.Disabled; rescued != (failure == nil) && trial.Fault != storetest.LostCommitAck {
				t.Errorf("%v: the rescue gave %v, and left %+v", trial, failure, anna)
			}
		}
	})
}
