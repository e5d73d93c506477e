#include "cli/lab_attendance.hpp"

#include "core/error.hpp"
#include "substructure_server/hardware/lab_node.hpp"
#include "substructure_server/hardware/operator_desk.hpp"

namespace seam {
namespace {

using Level = live::Alarm::Level;
using State = lab::Laboratory::State;
using Status = lab::Laboratory::Status;

live::Scene scene_of(const lab::Laboratory& laboratory) {
  const Status status = laboratory.status();
  live::Scene scene{.is_laboratory = true, .parts = {{.limits = status.limits}}};
  for (const lab::Actuator& actuator : status.channels.actuators)
    scene.tracks.push_back({actuator.name, actuator.is_rotary, 0});
  return scene;
}

std::vector<std::pair<std::string, std::string>> facts_of(const Status& status) {
  std::vector<std::pair<std::string, std::string>> facts;
  for (std::size_t i = 0; i < status.channels.actuators.size(); ++i) {
    const lab::Actuator& actuator = status.channels.actuators[i];
    facts.emplace_back(actuator.name,
                       status.reading.force.empty()
                           ? "not yet connected"
                           : fmt::format("{:.5f} {}, {:.1f} {}", status.reading.displacement[i],
                                         actuator.displacement_unit(), status.reading.force[i],
                                         actuator.force_unit()));
    facts.emplace_back("", describe_limits(actuator));
  }
  return facts;
}

std::vector<live::Alarm> alarms_of(const Status& status) {
  std::vector<live::Alarm> alarms;
  if (status.state == State::holding) {
    alarms.push_back({Level::danger, "The rig is holding", status.reason,
                      "Look at the rig and the specimen, and put the cause right: change the "
                      "limit, or unload. Then release the rig, or end the run."});
  }
  if (status.state == State::disarmed && (status.has_run || !status.notice.empty())) {
    alarms.push_back({Level::warning, "A run is waiting", status.notice,
                      "When everyone is clear of the rig, arm it to let the run move it."});
  }
  return alarms;
}

std::vector<std::string> actions_of(const Status& status) {
  std::vector<std::string> actions = {"hold", "limit"};
  if (status.state == State::disarmed) actions.emplace_back("arm");
  if (status.state == State::holding) actions.emplace_back("release");
  if (status.has_run) actions.emplace_back("end");
  const bool is_under_way = status.has_run && status.state == State::armed;
  if (!is_under_way && !status.reading.force.empty())
    actions.insert(actions.end(), {"zero", "unload"});
  return actions;
}

class LabConsole final : public live::Desk {
 public:
  LabConsole(std::shared_ptr<lab::Laboratory> laboratory, const std::filesystem::path& node,
             std::unique_ptr<live::Console> console)
      : laboratory_(std::move(laboratory)),
        picture_(std::make_shared<live::Picture>(scene_of(*laboratory_))),
        console_(std::move(console)) {
    board_.change([&](live::News& news) {
      news.title = laboratory_->settings().controller.is_simulated() ? "Laboratory, simulated rig"
                                                                     : "Laboratory";
      news.folder = node.string();
      news.picture = picture_;
    });
    laboratory_->watch_ticks(
        [picture = picture_](double time, const lab::Target&, const lab::Reading& reading) {
          for (std::size_t i = 0; i < reading.force.size(); ++i)
            picture->traces.put(i, time, reading.displacement[i], reading.force[i]);
          picture->traces.advance();
        });
    desk_.emplace(laboratory_, /*has_console=*/true);
    announce(*console_, board_, *this);
  }

  LabConsole(const LabConsole&) = delete;
  LabConsole& operator=(const LabConsole&) = delete;
  ~LabConsole() override {
    board_.change([](live::News& news) { news.ending = "stopped"; });
    console_.reset();
  }

  live::Standing standing(const live::News& news) const override {
    if (!news.ending.empty()) {
      return {"stopped",
              {{Level::warning, "The node has stopped", "Seam no longer watches the rig.",
                "To go on, serve it again and open the new link."}}};
    }
    const Status status = laboratory_->status();
    picture_->step = status.step;
    for (std::size_t i = 0; i < picture_->meters.size(); ++i) {
      const bool is_known = i < status.nearness.size();
      picture_->meters[i].now = is_known ? static_cast<float>(status.nearness[i]) : -1.0F;
      picture_->meters[i].most = is_known ? static_cast<float>(status.greatest_nearness[i]) : -1.0F;
    }
    return {status.state == State::holding ? "holding"
            : status.state == State::armed ? "armed"
                                           : "disarmed",
            alarms_of(status), actions_of(status), facts_of(status)};
  }

  void obey(const std::string& action, const std::string& who) override {
    desk_->obey(action, who);
  }

 private:
  std::shared_ptr<lab::Laboratory> laboratory_;
  std::shared_ptr<live::Picture> picture_;
  live::Board board_;
  std::optional<lab::OperatorDesk> desk_;
  std::unique_ptr<live::Console> console_;
};

}  // namespace

std::shared_ptr<void> attend_laboratory(const SubstructureFactory& factory,
                                        const std::filesystem::path& node, bool is_quiet,
                                        const ConsoleArguments& console) {
  const auto* rig = factory.target<lab::LabFactory>();
  if (!console.is_wanted()) {
    return rig == nullptr || is_quiet ? nullptr
                                      : std::make_shared<lab::OperatorDesk>(rig->laboratory);
  }
  if (rig == nullptr) {
    throw Error(ErrorKind::input,
                "--console is for a laboratory's node, and {} is none. Give it to `seam run`, "
                "whose console shows every node.",
                node.string());
  }
  if (is_quiet) throw Error(ErrorKind::input, "--quiet takes no commands, so leave out --console.");
  return std::make_shared<LabConsole>(rig->laboratory, node, console.open());
}

}  // namespace seam
