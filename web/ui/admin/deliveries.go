package admin

import (
	"cmp"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/projection"
	"github.com/backstitch-bpm/backstitch/internal/webhooks"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

var deliveryWords = map[string]kit.StatusWord{
	"pending":   {Label: "Waiting", Tone: kit.Neutral},
	"retrying":  {Label: "Retrying", Tone: kit.Warning},
	"failed":    {Label: "Failed", Tone: kit.Danger},
	"delivered": {Label: "Delivered", Tone: kit.Success},
}

type deliveryList struct {
	kit.Paged[webhooks.Delivery]
	receivers, processes []kit.Option
}

func (h *handler) showDeliveries(c echo.Context) error {
	f := kit.Queried(c)
	page, err := h.webhooks.Deliveries(c.Request().Context(), kit.Actor(c), webhooks.DeliveryFilter{
		Paging: kit.Paging(c, "after"), Webhook: f.Get("webhook"), Case: f.Get("case"), Status: f.Get("status"),
	})
	if err != nil {
		return err
	}
	receivers, err := h.allWebhooks(c)
	if err != nil {
		return err
	}
	list := deliveryList{Paged: kit.Paged[webhooks.Delivery]{Items: page.Items, Pager: kit.PagerOf(c, "after", page.Next)}}
	for _, w := range receivers {
		list.receivers = append(list.receivers, kit.Option{Value: w.ID, Label: w.URL})
	}
	if list.processes, err = h.load.ProcessOptions(c); err != nil {
		return err
	}
	return kit.Show(c, deliveriesPage(list, f))
}

// resendDelivery returns to the list with the filters that the action's address carries.
func (h *handler) resendDelivery(c echo.Context) error {
	d, err := h.webhooks.Resend(c.Request().Context(), kit.Actor(c), kit.Param(c, "delivery"))
	if err != nil {
		return err
	}
	kit.Flash(c, "The %s delivery is queued again, with the same id.", shortTypes(d.Type))
	return kit.Redirect(c, "/webhooks/deliveries?"+kit.Queried(c).Encode())
}

func (l deliveryList) receiver(d webhooks.Delivery) string {
	return cmp.Or(labelOf(l.receivers, d.Webhook), "a removed webhook")
}

func (l deliveryList) caseTitle(d webhooks.Delivery) string {
	return labelOf(l.processes, d.Definition) + " · " + projection.CaseName(d.Case, d.CaseKey)
}

func labelOf(options []kit.Option, value string) string {
	for _, o := range options {
		if o.Value == value {
			return o.Label
		}
	}
	return ""
}

func deliveryStatuses() []kit.Option {
	options := []kit.Option{{Label: "Any"}}
	for _, status := range []string{"failed", "retrying", "pending", "delivered"} {
		options = append(options, kit.Option{Value: status, Label: deliveryWords[status].Label})
	}
	return options
}
