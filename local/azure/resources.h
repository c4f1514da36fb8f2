// The requests that every type in types.json answers alike.
#pragma once

#include <vector>

#include "local/azure/call.h"
#include "local/azure/subscription.h"

namespace azkctl::local::azure {

Answer<Reply> get_resource(Subscription& subscription, const Call& call);
Answer<Reply> list_of_type(Subscription& subscription, const Call& call);
Answer<Reply> put_resource(Subscription& subscription, const Call& call);
Answer<Reply> patch_resource(Subscription& subscription, const Call& call);
Answer<Reply> delete_resource(Subscription& subscription, const Call& call);

// {resource}/instanceView.
Answer<Reply> get_instance_view(Subscription& subscription, const Call& call);

// The page of these stored resources that the call asks for, as a list shows them.
Reply list_page(const Subscription& subscription, const Call& call, const std::vector<core::Document>& items);

// {scope}/providers/Microsoft.Resources/tags/default, with any method.
Answer<Reply> serve_tags(Subscription& subscription, const Call& call);

}  // namespace azkctl::local::azure
