#include <iostream>
#include <memory>
#include <set>

#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/names.hpp"
#include "transport/tls/authority.hpp"
#include "transport/tls/bundle.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;

struct CertsArguments {
  std::string action;
  std::vector<std::string> words;  ///< The folder, then what the action takes.
  std::optional<std::int64_t> days;
  bool if_missing = false;

  fs::path folder() const { return words.front(); }
  std::int64_t site_days() const { return days.value_or(tls::default_site_days); }
};

void refuse_taken(const fs::path& test, const std::string& name) {
  if (!tls::has_site(test, name)) return;
  throw Error(ErrorKind::input,
              "{} has a site '{}' already. Choose another name or, to renew its certificate, move "
              "its folder away.",
              test.string(), name);
}

/// Checks every name before anything is written.
std::vector<std::string> sites_to_make(const CertsArguments& arguments) {
  std::vector<std::string> sites;
  for (std::size_t i = 1; i < arguments.words.size(); ++i) {
    const std::string& name = arguments.words[i];
    tls::check_site_name(name);
    if (tls::carries(sites, {name})) {
      throw Error(ErrorKind::input, "'{}' is given twice. Each site needs a name of its own.",
                  name);
    }
    if (!arguments.if_missing) refuse_taken(arguments.folder(), name);
    if (!tls::has_site(arguments.folder(), name)) sites.push_back(name);
  }
  return sites;
}

void add(const CertsArguments& arguments) {
  for (const std::string& name : sites_to_make(arguments)) {
    tls::add_site(arguments.folder(), name, arguments.site_days());
    fmt::print("{}\n", (arguments.folder() / name).string());
  }
}

void make_new(const CertsArguments& arguments) {
  const fs::path test = arguments.folder();
  const bool has_authority = tls::has_authority(test);
  if (has_authority && !arguments.if_missing) {
    throw Error(ErrorKind::input,
                "{0} has an authority already. Add a site with 'seam certs add {0} NAME', or "
                "choose another folder.",
                test.string());
  }
  const std::size_t missing = sites_to_make(arguments).size();
  if (missing == 0) return;
  if (!has_authority) {
    if (missing + 1 < arguments.words.size()) {
      throw Error(ErrorKind::input,
                  "{} has some of these bundles, but not their authority, so new ones would be "
                  "foreign to them. Bring back {}/, or move the bundles away.",
                  test.string(), tls::authority_folder);
    }
    tls::make_authority(test);
    spdlog::info("Keep {} to yourself: its key can sign for any site.",
                 (test / tls::authority_folder).string());
  }
  add(arguments);
}

void request(const CertsArguments& arguments) {
  fmt::print("key {}\n", tls::make_request(arguments.folder(), arguments.words[1]));
  spdlog::info("Send {} to the test's coordinator, and put the two files that come back beside it.",
               (arguments.folder() / tls::request_file).string());
}

void sign(const CertsArguments& arguments) {
  const std::string& name = arguments.words[1];
  refuse_taken(arguments.folder(), name);
  fmt::print("key {}\n", tls::sign_request(arguments.folder(), name, arguments.words[2],
                                           arguments.site_days()));
  spdlog::info("If the partner confirms that key, send them the two files in {}.",
               (arguments.folder() / name).string());
}

void show_sites(const fs::path& test) {
  std::error_code failure;
  const std::set<fs::path> folders(fs::directory_iterator(test, failure), {});
  for (const fs::path& folder : folders) {
    if (!fs::exists(folder / tls::certificate_file, failure)) continue;
    fmt::print("{}\n{}\n", folder.string(),
               tls::describe_certificate(folder / tls::certificate_file));
  }
}

void show(const CertsArguments& arguments) {
  const fs::path folder = arguments.folder();
  if (tls::has_authority(folder)) return show_sites(folder);
  std::error_code failure;
  if (fs::exists(folder / tls::certificate_file, failure)) {
    std::cout << tls::describe_certificate(folder / tls::certificate_file) << std::flush;
    // The signer's copy of a partner's bundle never has a key.
    const bool is_signers_copy =
        !fs::exists(folder / tls::key_file, failure) && tls::has_authority(folder / "..");
    if (is_signers_copy) return;
  }
  const tls::Bundle checked(folder);
  spdlog::info("The bundle is fit for use.");
}

struct Action {
  std::string name;
  const char* usage;
  std::size_t words;  ///< 0 for a folder and any number of sites.
  bool signs;
  void (*run)(const CertsArguments& arguments);
};

const std::vector<Action> actions = {{"new", "TEST SITE...", 0, true, make_new},
                                     {"add", "TEST SITE...", 0, true, add},
                                     {"request", "BUNDLE SITE", 2, false, request},
                                     {"sign", "TEST SITE REQUEST", 3, true, sign},
                                     {"show", "BUNDLE", 1, false, show}};

void check_usage(const Action& action, const CertsArguments& arguments) {
  const std::size_t words = arguments.words.size();
  if ((action.words == 0 ? words < 2 : words != action.words) || arguments.folder().empty()) {
    throw Error(ErrorKind::input, "Expected 'seam certs {} {}'. See 'seam certs --help'.",
                action.name, action.usage);
  }
  if (arguments.days && !action.signs) {
    throw Error(ErrorKind::input, "--days is for new, add and sign: the signer sets the dates.");
  }
  if (arguments.if_missing && action.words != 0) {
    throw Error(ErrorKind::input, "--if-missing is for new and add. Leave it out.");
  }
  if (arguments.site_days() < 1 || arguments.site_days() > tls::authority_days) {
    throw Error(ErrorKind::input, "--days is {}; expected 1 to {}.", arguments.site_days(),
                tls::authority_days);
  }
}

int run_action(const CertsArguments& arguments) {
  const std::vector<std::string> names = names_of(actions);
  const std::optional<std::size_t> chosen = find_name(names, arguments.action);
  if (!chosen) {
    throw Error(ErrorKind::input,
                "seam certs {}. {} For a new test, 'seam certs new certs coordinator lab' makes an "
                "authority and a bundle for each site that you name, in the folder certs.",
                arguments.action.empty() ? "needs an action"
                                         : fmt::format("has no action '{}'", arguments.action),
                suggest_name(names, arguments.action));
  }
  check_usage(actions[*chosen], arguments);
  actions[*chosen].run(arguments);
  return 0;
}

}  // namespace

Subcommand certs_command() {
  const auto arguments = std::make_shared<CertsArguments>();
  return {
      "certs",
      "Makes the keys and certificates of a multi-site test",
      "seam certs new certs coordinator lab               an authority, and a bundle a site\n"
      "  seam certs add certs solver                        one more bundle\n"
      "  seam certs request bundle partner                  at a partner: a key, and a request\n"
      "  seam certs sign certs partner bundle/request.pem   a certificate for that key\n"
      "  seam certs show certs/lab                          a bundle's names, dates and faults",
      {{"ACTION", &arguments->action, "new, add, request, sign or show", "", /*is_optional=*/true},
       {"WORDS", &arguments->words, "A folder, then the sites and files that the example shows", "",
        /*is_optional=*/true},
       {"--days", &arguments->days, "How long a site's certificate lasts (default: 365)", "N"},
       {"--if-missing", &arguments->if_missing,
        "Keeps the authority and the bundles that exist, and makes the rest"}},
      [arguments] { return run_action(*arguments); }};
}

}  // namespace seam
