// Import and export of the AKS features that need code: maintenance windows, monitoring and extensions.
#pragma once

#include "convert/export/terraform_writer.h"
#include "convert/terraform/reader.h"

namespace azkctl::convert {

// After `describe_cluster`.
void import_features(TerraformReader& reader, const Instance& cluster, Draft& draft);

// To azurerm, the windows are blocks of the cluster. Call it last, as it adds to the cluster's lifecycle.
void write_feature_blocks(TerraformWriter& writer, hcl::Section& cluster);

// Writes a data collection rule, its association or a diagnostic setting, and takes from the body what it writes.
void write_monitoring(TerraformWriter& writer, const engine::Resource& resource, Json& body);

// In terraform_extensions.cc.
void import_extensions(TerraformReader& reader, const Instance& cluster, Draft& draft);
void write_mesh(TerraformWriter& writer, hcl::Section& cluster, Json& body);  // After the table's rows.
void write_extension(TerraformWriter& writer, const engine::Resource& resource, Json& body);

}  // namespace azkctl::convert
