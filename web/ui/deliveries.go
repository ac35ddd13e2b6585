package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/webhooks"
)

var deliveryWords = map[string]statusWord{
	"pending":   {"Waiting", neutral},
	"retrying":  {"Retrying", warning},
	"failed":    {"Failed", danger},
	"delivered": {"Delivered", success},
}

type deliveryList struct {
	paged[webhooks.Delivery]
	receivers []option
}

func (h *handler) showDeliveries(c echo.Context) error {
	f := queried(c)
	page, err := h.webhooks.Deliveries(c.Request().Context(), actor(c), webhooks.DeliveryFilter{
		Paging: paging(c, "after"), Webhook: f.Get("webhook"), Case: f.Get("case"), Status: f.Get("status"),
	})
	if err != nil {
		return err
	}
	receivers, err := h.allWebhooks(c)
	if err != nil {
		return err
	}
	list := deliveryList{paged: paged[webhooks.Delivery]{page.Items, pagerOf(c, "after", page.Next)}}
	for _, w := range receivers {
		list.receivers = append(list.receivers, option{Value: w.ID, Label: w.URL})
	}
	return show(c, deliveriesPage(list, f))
}

// resendDelivery returns to the list with the filters that the action's address carries.
func (h *handler) resendDelivery(c echo.Context) error {
	d, err := h.webhooks.Resend(c.Request().Context(), actor(c), param(c, "delivery"))
	if err != nil {
		return err
	}
	flash(c, "The %s delivery is queued again, with the same id.", shortTypes(d.Type))
	return redirect(c, "/webhooks/deliveries?"+queried(c).Encode())
}

func (l deliveryList) receiver(d webhooks.Delivery) string {
	for _, o := range l.receivers {
		if o.Value == d.Webhook {
			return o.Label
		}
	}
	return "a removed webhook"
}

func deliveryStatuses() []option {
	options := []option{{Label: "Any"}}
	for _, status := range []string{"failed", "retrying", "pending", "delivered"} {
		options = append(options, option{Value: status, Label: deliveryWords[status].label})
	}
	return options
}
