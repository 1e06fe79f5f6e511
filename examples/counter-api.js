// A small API for integration.test.js. Each request to /visits counts one more visit in redis, and gives the total.
import { once } from "node:events"
import { createServer } from "node:http"
import { connect } from "node:net"

const redis = async (command) => {
  const socket = connect(Number(process.env.REDIS_PORT), "127.0.0.1")
  socket.write(`${command}\r\n`)
  const [reply] = await once(socket, "data")
  socket.end()
  return reply.toString().slice(1).trim()
}

createServer(async (request, response) => {
  try {
    response.end(await redis(request.url === "/visits" ? "INCR visits" : "PING"))
  } catch (error) {
    response.writeHead(503).end(error.message)
  }
}).listen(Number(process.env.PORT), "127.0.0.1")
