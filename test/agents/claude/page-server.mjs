// An MCP server whose one tool gives the PNG that it was started with.
import fs from 'node:fs';
import process from 'node:process';
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

const server = new McpServer({ name: 'pages', version: '1.0.0' });
server.registerTool('page', { description: 'A page' }, () => ({
  content: [{ type: 'image', mimeType: 'image/png', data: fs.readFileSync(process.argv[2], 'base64') }],
}));
await server.connect(new StdioServerTransport());
