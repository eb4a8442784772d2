// HTTP through Boost.Beast, with a connection for each request.

#include "os/local_http.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

namespace ggml_openvino::os {

std::optional<HttpAnswer> ask_local_server(const std::filesystem::path& socket, const std::string& path,
                                           const std::string& json) try {
    namespace http = boost::beast::http;
    constexpr unsigned http_1_1 = 11;

    boost::asio::io_context context;
    boost::asio::local::stream_protocol::socket link(context);
    link.connect(socket.native());

    http::request<http::string_body> request(json.empty() ? http::verb::get : http::verb::post, path,
                                             http_1_1, json);
    request.set(http::field::host, "localhost");
    request.set(http::field::content_type, "application/json");
    request.keep_alive(false);
    request.prepare_payload();
    http::write(link, request);

    boost::beast::flat_buffer buffer;
    http::response_parser<http::string_body> parser;
    parser.body_limit(boost::none);
    http::read(link, buffer, parser);
    return HttpAnswer{parser.get().result_int(), std::move(parser.get().body())};
} catch (const boost::system::system_error&) {
    return std::nullopt;
}

}  // namespace ggml_openvino::os
