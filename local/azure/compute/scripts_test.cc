#include "local/azure/compute/compute_test.h"

namespace azkctl::local::azure {
namespace {

class Scripts : public ComputeTest {
 protected:
  static inline const std::string command = machine + "/runCommands/join";

  void SetUp() override {
    start_with_network({.real_machines = true,
                        .on_request = [this](const Json& entry) { log.push_back(entry); },
                        .on_change = [this](const Json& changes) { state.update(changes); }});
  }

  static Json command_body(const Json& patch = nullptr) {
    return {{"location", "eastus"},
            {"properties", patched(Json::parse(R"({"source": {"script": "kubeadm join"},
      "parameters": [{"name": "ROLE", "value": "worker"}, {"name": "EMPTY", "value": ""}],
      "protectedParameters": [{"name": "TOKEN", "value": "Correct-Horse"}]})"),
                                   patch)}};
  }

  Json view_of_command() { return get(command + "?$expand=instanceView").at("/properties/instanceView"); }

  Json log = Json::array();
  Json state = Json::object();
};

TEST_F(Scripts, AMachinesOperationWaitsForItsBootAndSoDoItsJobs) {
  ASSERT_EQ(put(interface_of("one"), interface_body()), "");
  const Exchange made = send("PUT", machine, machine_body("one").dump());
  send("PUT", command, command_body().dump());
  pass(std::chrono::minutes(5));
  EXPECT_EQ(poll(made).at("/status"), "InProgress");
  EXPECT_EQ(poll(made).header("Retry-After"), "1");
  EXPECT_TRUE(cloud->guest_jobs().empty());
  const auto revision = cloud->revision();
  EXPECT_EQ(cloud->revision(), revision);
  boot_all();
  EXPECT_GT(cloud->revision(), revision);
  EXPECT_EQ(poll(made).at("/status"), "Succeeded");
  EXPECT_EQ(only_job().machine_uid, cloud->machines().at(0).uid);
}

TEST_F(Scripts, AMachineThatCannotBootFails) {
  ASSERT_EQ(put(interface_of("one"), interface_body()), "");
  const Exchange made = send("PUT", machine, machine_body("one").dump());
  cloud->booted(cloud->machines().at(0).uid, fail("no room"));
  EXPECT_TRUE(core::text_at(poll(made).body, "/error/message").contains("no room"));
  EXPECT_EQ(make_machine("one"), "OperationNotAllowed");
  EXPECT_EQ(put(command, command_body()), "VMExtensionProvisioningError");

  const Exchange silent = send("PUT", set, set_body("Uniform", 1).dump());
  pass(std::chrono::minutes(41));
  EXPECT_EQ(poll(silent).code(), "OSProvisioningTimedOut");
  EXPECT_EQ(get(set + "/virtualMachines/0").at("/properties/provisioningState"), "Failed");
}

TEST_F(Scripts, ARunCommandSurvivesARestartAndShowsTheEndOfItsOutput) {
  ASSERT_EQ(make_machine("one"), "");
  const Exchange started = send("PUT", command, command_body({{"timeoutInSeconds", 60}}).dump());
  EXPECT_EQ(put(command, command_body()), "Conflict");
  const std::string uid = only_job().uid;
  std::erase_if(state.get_ref<Json::object_t&>(), [](const auto& record) { return record.second.is_null(); });
  cloud.emplace(clock, Options{.real_machines = true, .state = state});

  EXPECT_EQ(poll(started).at("/status"), "InProgress");
  EXPECT_EQ(only_job().environment,
            (std::map<std::string, std::string>{{"ROLE", "worker"}, {"TOKEN", "Correct-Horse"}}));
  EXPECT_EQ(only_job().timeout, std::chrono::minutes(1));
  EXPECT_EQ(cloud->machines().at(0).custom_data, "#cloud-config\n");
  cloud->finish(uid, {.output = "lost" + std::string(4096, 'x')});
  EXPECT_EQ(poll(started).at("/status"), "Succeeded");
  EXPECT_EQ(view_of_command()["output"], std::string(4096, 'x'));
  EXPECT_TRUE(get(command).at("/properties/instanceView").is_null());
  EXPECT_TRUE(cloud->guest_jobs().empty());
}

TEST_F(Scripts, OnlyAChangeRunsACommandAgain) {
  ASSERT_EQ(make_machine("one"), "");
  const Json strict = command_body({{"treatFailureAsDeploymentFailure", true}});
  const Exchange started = send("PUT", command, strict.dump());
  cloud->finish(only_job().uid, {.exit_code = 3, .errors = "no route"});
  EXPECT_TRUE(core::text_at(poll(started).body, "/error/message").contains("no route"));
  EXPECT_EQ(put(command, strict), "VMExtensionProvisioningError");
  EXPECT_EQ(view_of_command()["exitCode"], 3);
  EXPECT_EQ(change("PATCH", command, with("/properties/source/script", "kubeadm reset")), "InProgress");
  EXPECT_EQ(only_job().environment.at("TOKEN"), "Correct-Horse");
  EXPECT_EQ(finish("DELETE", command), "");
  EXPECT_TRUE(cloud->guest_jobs().empty());
}

TEST_F(Scripts, AnAsynchronousCommandOutlastsItsOperation) {
  ASSERT_EQ(make_machine("one"), "");
  ASSERT_EQ(put(command, command_body({{"asyncExecution", true}})), "");
  EXPECT_EQ(view_of_command()["executionState"], "Running");
  cloud->finish(only_job().uid, {.timed_out = true});
  EXPECT_EQ(view_of_command()["executionState"], "TimedOut");
}

TEST_F(Scripts, InstancesRunCommandsSideBySideUntilTheirSetIsDeleted) {
  ASSERT_EQ(put(set, set_body("Uniform", 2)), "");
  const Exchange first = send("PUT", set + "/virtualMachines/0/runCommands/join", command_body().dump());
  EXPECT_EQ(put(set + "/virtualMachines/1/runCommands/join", command_body()), "InProgress");
  EXPECT_EQ(change("PATCH", set, with("/sku/capacity", 3)), "");
  EXPECT_EQ(cloud->guest_jobs().size(), 2U);
  EXPECT_EQ(finish("DELETE", set), "");
  EXPECT_EQ(poll(first).at("/status"), "Canceled");
  EXPECT_TRUE(cloud->guest_jobs().empty());
}

TEST_F(Scripts, ALaterWriteTakesOverAScaleSetsOperation) {
  const Exchange first = send("PUT", set, set_body("Uniform", 1).dump());
  const Exchange second = send("PATCH", set, R"({"tags": {}})");
  EXPECT_EQ(poll(first).code(), "OperationPreempted");
  EXPECT_EQ(poll(second).at("/status"), "InProgress");
  boot_all();
  EXPECT_EQ(poll(second).at("/status"), "Succeeded");
}

TEST_F(Scripts, OnlyLaterInstancesRunAnExtensionWhichUpdatesKeep) {
  for (const std::string mode : {"Flexible", "Uniform"}) {
    SCOPED_TRACE(mode);
    ASSERT_EQ(put(set, set_body(mode, 1)), "");
    ASSERT_EQ(put(set + "/extensions/join", extension_body("kubeadm join")), "");
    EXPECT_EQ(put(set + "/extensions/second", extension_body("true")), "BadRequest");
    ASSERT_EQ(put(set, get(set).body), "");
    ASSERT_EQ(put(set, set_body(mode, 1)), "");
    EXPECT_TRUE(cloud->guest_jobs().empty());

    const Exchange grown = send("PATCH", set, R"({"sku": {"capacity": 2}})");
    boot_all();
    EXPECT_EQ(poll(grown).at("/status"), "InProgress");
    EXPECT_EQ(only_job().script, "kubeadm join");
    cloud->finish(only_job().uid, {.exit_code = 1, .output = "the token has expired"});
    EXPECT_EQ(poll(grown).code(), "VMExtensionProvisioningError");
    EXPECT_TRUE(core::text_at(poll(grown).body, "/error/message").contains("the token has expired"));
    EXPECT_EQ(get(set + "/instanceView").at("/virtualMachine/statusesSummary/0/code"), "ProvisioningState/failed");

    ASSERT_TRUE(cloud->put(set, with("/sku/capacity", 3, *cloud->get(set))));
    boot_all();
    cloud->finish(only_job().uid, {});
    EXPECT_EQ(get(set + "/instanceView").at("/virtualMachine/statusesSummary/1/count"), 2);
    ASSERT_EQ(finish("DELETE", set), "");
  }
}

TEST_F(Scripts, AnAutomaticSetRunsAnExtensionEverywhereAndAListReplacesIt) {
  constexpr auto list = "/properties/virtualMachineProfile/extensionProfile/extensions";
  ASSERT_EQ(put(set, set_body("Uniform", 1, with("/properties/upgradePolicy/mode", "Automatic"))), "");
  EXPECT_EQ(change("PATCH", set, with(list, Json::array({with("/name", "join", extension_body("true"))}))),
            "InProgress");
  EXPECT_EQ(only_job().script, "true");
  EXPECT_EQ(change("PATCH", set, with(list, Json::array())), "");
  EXPECT_EQ(get(set + "/extensions/join").code(), "NotFound");
  EXPECT_TRUE(cloud->guest_jobs().empty());
}

TEST_F(Scripts, NothingProtectedIsShownOrLogged) {
  ASSERT_EQ(make_machine("one"), "");
  send("PUT", command, command_body().dump());
  send("PUT", machine + "/extensions/join", with("/location", "eastus", extension_body("Correct-Horse")).dump());
  ASSERT_EQ(cloud->guest_jobs().size(), 2U);
  std::string shown = log.dump() + get(machine + "?$expand=instanceView").body.dump();
  for (const core::Document& resource : cloud->resources()) shown += resource->dump();
  EXPECT_FALSE(shown.contains("Correct-Horse"));
  EXPECT_FALSE(shown.contains(pki::base64("Correct-Horse")));
  EXPECT_TRUE(log.dump().contains(R"("name":"TOKEN")"));
  EXPECT_TRUE(log.dump().contains(pki::base64("#cloud-config\n")));
}

TEST_F(Scripts, NoneSucceedsOnARecord) {
  start_with_network({.why_records = "Run it as root."});
  ASSERT_EQ(make_machine("one"), "");
  const Exchange ended = poll(send("PUT", command, command_body({{"asyncExecution", true}}).dump()));
  EXPECT_TRUE(core::text_at(ended.body, "/error/message").contains("No script can run. Run it as root."));
  EXPECT_EQ(change("POST", machine + "/runCommand", {{"commandId", "RunShellScript"}}), "VMExtensionProvisioningError");
  ASSERT_EQ(put(set, set_body("Flexible", 1)), "");
  ASSERT_EQ(put(set + "/extensions/join", extension_body("true")), "");
  EXPECT_EQ(change("PATCH", set, with("/sku/capacity", 2)), "VMExtensionProvisioningError");
}

}  // namespace
}  // namespace azkctl::local::azure
