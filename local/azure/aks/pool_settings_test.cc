#include "local/azure/aks/aks_test.h"

namespace azkctl::local::azure {
namespace {

using PoolSettings = AksTest;

TEST_F(PoolSettings, WhatTheDocsRuleOutIsRefusedAtCreation) {
  ASSERT_EQ(put_network_profile(R"("networkPlugin": "azure")"), "");
  for (const char* settings : {
           R"({"upgradeSettings": {"drainTimeoutInMinutes": 1441}})",
           R"({"upgradeSettings": {"nodeSoakDurationInMinutes": 31}})",
           R"({"upgradeSettings": {"maxUnavailable": "1"}})",
           R"({"upgradeSettings": {"maxSurge": "0"}})",
           R"({"upgradeSettings": {"maxSurge": "101%"}})",
           R"({"mode": "System", "upgradeSettings": {"maxSurge": "0", "maxUnavailable": "1"}})",
           R"({"kubeletDiskType": "Data"})",
           R"({"enableFIPS": true, "osSKU": "Ubuntu2404"})",
           R"({"enableFIPS": true, "osSKU": "AzureLinux", "securityProfile": {"enableVTPM": true}})",
           R"({"osType": "Windows", "securityProfile": {"enableSecureBoot": true}})",
           R"({"enableUltraSSD": true})",
           R"({"gpuInstanceProfile": "MIG1g"})",
           R"({"enableNodePublicIP": true, "nodePublicIPPrefixID": "/none"})",
           R"({"kubeletConfig": {"imageGcLowThreshold": 90}})",
           R"({"kubeletConfig": {"allowedUnsafeSysctls": ["vm.*"]}})",
           R"({"osType": "Windows", "kubeletConfig": {"podMaxPids": 100}})",
           R"({"osType": "Windows", "linuxOSConfig": {"transparentHugePageEnabled": "never"}})",
           R"({"linuxOSConfig": {"swapFileSizeMB": 1000000}})",
           R"({"linuxOSConfig": {"sysctls": {"netCoreSomaxconn": 128}}})",
           R"({"linuxOSConfig": {"sysctls": {"netIpv4IpLocalPortRange": "1024 2048"}}})",
       }) {
    EXPECT_EQ(put_pool(settings), "InvalidParameter") << settings;
  }
}

TEST_F(PoolSettings, SomeChangeInPlaceAndTheOthersNever) {
  ASSERT_EQ(put_cluster(), "");
  ASSERT_EQ(put_pool(R"({"kubeletDiskType": "", "kubeletConfig": {"cpuManagerPolicy": "static"}, "tags": {"a": "1"},
                         "linuxOSConfig": {"sysctls": {"netIpv4IpLocalPortRange": "32000 60000"}}})"),
            "");
  for (const char* settings :
       {R"({"kubeletConfig": {"podMaxPids": 100}})", R"({"linuxOSConfig": {"swapFileSizeMB": 100}})",
        R"({"gpuProfile": {"driver": "None"}})", R"({"gpuInstanceProfile": "MIG1g"})", R"({"enableUltraSSD": true})",
        R"({"enableEncryptionAtHost": true})", R"({"enableNodePublicIP": true})", R"({"kubeletDiskType": "Temporary"})",
        R"({"hostGroupID": "/other"})", R"({"workloadRuntime": "KataVmIsolation"})"}) {
    EXPECT_EQ(put_pool(settings), "PropertyChangeNotAllowed") << settings;
  }
  ASSERT_EQ(put_pool(R"({"enableFIPS": true, "securityProfile": {"enableVTPM": true}, "tags": {"b": "2"},
                         "gpuProfile": {"driver": "Install"},
                         "upgradeSettings": {"maxSurge": "0", "maxUnavailable": "5%", "drainTimeoutInMinutes": 60}})"),
            "");
  EXPECT_EQ(get(work_pool).at("/properties/tags"), Json({{"b", "2"}}));
  EXPECT_TRUE(
      core::text_at(get(work_pool).body, "/properties/nodeImageVersion").starts_with("AKSUbuntu-2204gen2fipsTL"));
}

TEST_F(PoolSettings, ANodeImageUpgradeIsALongOperationAlsoOnTheLatestImage) {
  ASSERT_EQ(put_cluster(), "");
  ASSERT_EQ(put_pool("{}"), "");
  const Json image = get(work_pool).at("/properties/nodeImageVersion");
  const Exchange started = send("POST", work_pool + "/upgradeNodeImageVersion");
  EXPECT_EQ(started.status, 202);
  EXPECT_EQ(started.at("/properties/provisioningState"), "UpgradingNodeImageVersion");
  EXPECT_TRUE(started.headers.contains("Location"));
  EXPECT_EQ(shown("/provisioningState"), "Succeeded");
  EXPECT_EQ(put_pool("{}"), "OperationNotAllowed");
  EXPECT_EQ(poll(started).at("/status"), "Succeeded");
  EXPECT_EQ(get(work_pool).at("/properties/provisioningState"), "Succeeded");
  EXPECT_EQ(get(work_pool).at("/properties/nodeImageVersion"), image);
}

TEST_F(PoolSettings, AWeekLaterOnlyAnUpgradeBringsTheNewImage) {
  ASSERT_EQ(put_cluster(), "");
  ASSERT_EQ(put_pool("{}"), "");
  const Json image = get(work_pool).at("/properties/nodeImageVersion");
  pass(std::chrono::weeks(1));
  token = core::text_at(log_in().body, "/access_token");
  ASSERT_EQ(put_pool(R"({"count": 2})"), "");
  EXPECT_EQ(get(work_pool).at("/properties/nodeImageVersion"), image);
  const Json newest = get(work_pool + "/upgradeProfiles/default").at("/properties/latestNodeImageVersion");
  EXPECT_GT(newest, image);
  ASSERT_EQ(finish("POST", work_pool + "/upgradeNodeImageVersion"), "");
  EXPECT_EQ(get(work_pool).at("/properties/nodeImageVersion"), newest);
}

TEST_F(PoolSettings, APoolIsOfferedTheVersionsUpToItsControlPlanes) {
  ASSERT_EQ(put_cluster(R"({"kubernetesVersion": "1.35.0"})"), "");
  const Json versions = get(cluster + "/availableAgentPoolVersions").at("/properties/agentPoolVersions");
  EXPECT_EQ(versions.front(), Json({{"kubernetesVersion", "1.32.0"}}));
  EXPECT_EQ(versions.back(), Json({{"kubernetesVersion", "1.35.0"}, {"default", true}}));
}

}  // namespace
}  // namespace azkctl::local::azure
