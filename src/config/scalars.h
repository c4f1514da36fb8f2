// Codecs for the single values of the format.
#pragma once

#include "config/cluster.h"
#include "config/codec.h"

namespace azkctl::config {

// The version of the format that this release reads.
inline constexpr std::string_view api_version = "azkctl/v1";

// As the file and Azure both write them.
Result<Surge> parse_surge(std::string_view written);
Result<Taint> parse_taint(std::string_view written);

Codec<std::string> text();
Codec<std::string> command();

// Goes into an Azure id, so it holds nothing that could name another resource.
Codec<std::string> name();

Codec<std::string> region();
Codec<std::string> guid();
Codec<int> integer(int least, int most = 1'000'000);
Codec<double> number();
Codec<bool> boolean();
Codec<core::Cidr> cidr();
Codec<std::string> ipv6_cidr();
Codec<core::Ipv4> address();
Codec<core::Version> version();
Codec<core::Quantity> quantity();
Codec<Surge> surge();
Codec<Taint> taint();
Codec<Scope> scope();

// The id of a resource of this type.
Codec<std::string> azure_id(std::string_view type);

// Any id, or else names with slashes between them.
Codec<std::string> name_or_id();

// The id of a resource of this type, or the name of such an entry of `resources`.
Codec<std::string> link(std::string_view type);

// Of one of these schemes, and without a password.
Codec<std::string> plain_url(std::vector<std::string_view> schemes);

// In PEM form or as the base64 of that, which is what it gives.
Codec<std::string> certificate();

// One of these words, in any letter case, where no code asks which.
Codec<std::string> one_of(std::vector<std::string_view> choices);

// A mapping of any content, kept as JSON. It may be a patch for a resource of this type.
Codec<core::Document> free_form(std::string_view type = {});

// A field that can have only this value.
Codec<Cluster> constant(std::string_view word);

// `West Europe` is `westeurope`.
Result<std::string> parse_region(std::string_view written);

// The whole id of a resource of this type.
Result<std::string> parse_id_of(std::string_view written, std::string_view type);

bool is_guid(std::string_view text);

// With or without a port.
bool is_host(std::string_view text);

}  // namespace azkctl::config
