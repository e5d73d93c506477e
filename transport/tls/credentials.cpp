#include "transport/tls/credentials.hpp"

#include <fmt/core.h>
#include <grpcpp/security/auth_context.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>

#include "transport/refusal_log.hpp"
#include "transport/tls/verification.hpp"

namespace seam::tls {
namespace {

// gRPC's older credentials take one name, let wildcards match it, and never tell whom they refused.
namespace api = grpc::experimental;

/// The peer's own certificate first. gRPC leaves that out of a dialling peer's chain.
Certificates chain_of(const grpc::string_ref& own, const grpc::string_ref& others) {
  if (own.empty()) return {};
  return parse_certificates(
      std::string(own.begin(), own.end()).append(others.begin(), others.end()));
}

Certificates chain_of(const grpc::AuthContext* peer) {
  if (peer == nullptr) return {};
  const auto property = [&](const char* name) {
    const std::vector<grpc::string_ref> values = peer->FindPropertyValues(name);
    return values.empty() ? grpc::string_ref() : values.front();
  };
  return chain_of(property(GRPC_X509_PEM_CERT_PROPERTY_NAME),
                  property(GRPC_X509_PEM_CERT_CHAIN_PROPERTY_NAME));
}

/// Has the last word in a handshake, once the peer has proved that it holds its certificate's key.
class Judge final : public api::ExternalCertificateVerifier {
 public:
  /// Gives the reason to refuse a peer, or nothing.
  using Rule = std::function<std::string(const Certificates& chain)>;

  explicit Judge(Rule rule) : rule_(std::move(rule)) {}

  bool Verify(api::TlsCustomVerificationCheckRequest* peer, std::function<void(grpc::Status)>,
              grpc::Status* status) override {
    try {
      const std::string reason = rule_(chain_of(peer->peer_cert(), peer->peer_cert_full_chain()));
      *status = reason.empty() ? grpc::Status::OK : grpc::Status(grpc::UNAUTHENTICATED, reason);
    } catch (const std::exception& error) {
      *status = {grpc::INTERNAL, error.what()};
    }
    return true;
  }
  void Cancel(api::TlsCustomVerificationCheckRequest*) override {}

 private:
  Rule rule_;
};

std::string fault_of_caller(const Certificates& chain, const Bundle& bundle) {
  if (chain.empty()) return "It showed no certificate, and needs a bundle of its own (--certs).";
  const std::string fault = verify(chain, bundle.contents(), Use::dialling).fault;
  if (fault.empty()) return {};
  return fmt::format("Its certificate, for {}, {}", quote(names_in(*chain.front())), fault);
}

std::shared_ptr<api::CertificateProviderInterface> provider_of(const Bundle& bundle) {
  const Bundle::Contents& contents = bundle.contents();
  return std::make_shared<api::StaticDataCertificateProvider>(
      to_pem(contents.authorities),
      std::vector<api::IdentityKeyCertPair>{{to_pem(contents.key), to_pem(contents.chain)}});
}

void demand(api::TlsCredentialsOptions& options, Judge::Rule rule) {
  options.watch_root_certs();
  options.watch_identity_key_cert_pairs();
  options.set_certificate_verifier(Judge::Create<Judge>(std::move(rule)));
}

}  // namespace

std::shared_ptr<grpc::ChannelCredentials> dialling_credentials(const Bundle& bundle,
                                                               const Names& wanted) {
  api::TlsChannelCredentialsOptions options;
  options.set_certificate_provider(provider_of(bundle));
  options.set_verify_server_certs(true);
  options.set_check_call_host(false);
  demand(options, [wanted](const Certificates& chain) -> std::string {
    if (!chain.empty() && carries(names_in(*chain.front()), wanted)) return {};
    return fmt::format("its certificate is not for {}", quote(wanted));
  });
  return api::TlsCredentials(options);
}

std::shared_ptr<grpc::ServerCredentials> listening_credentials(const Bundle& bundle) {
  api::TlsServerCredentialsOptions options(provider_of(bundle));
  // The rule below requires and verifies instead, since gRPC would not say what was wrong.
  options.set_cert_request_type(GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_BUT_DONT_VERIFY);
  demand(options, [bundle, log = std::make_shared<RefusalLog>()](const Certificates& chain) {
    std::string fault = fault_of_caller(chain, bundle);
    if (!fault.empty()) log->note("Refused a caller. " + fault);
    return fault;
  });
  return api::TlsServerCredentials(options);
}

Names peer_names(const std::shared_ptr<const grpc::AuthContext>& context) {
  const Certificates chain = chain_of(context.get());
  return chain.empty() ? Names{} : names_in(*chain.front());
}

std::chrono::system_clock::time_point peer_expiry(
    const std::shared_ptr<const grpc::AuthContext>& context) {
  return expiry_of(chain_of(context.get()));
}

}  // namespace seam::tls
