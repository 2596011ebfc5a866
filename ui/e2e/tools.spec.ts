import { writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { chatOn } from './chat.ts'
import { checkScreen, expect, script, test } from './harness/index.ts'

test.use({ viewport: { width: 390, height: 664 } })

test('a server’s form is filled in, and the server is switched off under Tools', async ({ page, perch }) => {
  const chat = chatOn(page)
  const args = [resolve('../agents/agenttest/mcp_server.mjs')]
  const mcpServers = { desk: { command: process.execPath, args, alwaysLoad: true }, gone: { command: '/no/such' } }
  writeFileSync(join(perch.home, '.claude.json'), JSON.stringify({ mcpServers }))
  const prompt = script('Deploy', { tool: 'mcp__desk__ask', input: { kind: 'form' } }, { text: 'Got {{result}}' })
  const { path } = await perch.session({ prompt, mode: 'yolo' })
  await perch.open(page, path)

  await chat.card.getByText('staging').tap()
  await chat.card.getByLabel('Replicas').fill('2')
  await checkScreen(page, 'server-form')
  await chat.card.getByRole('button', { name: 'Send' }).tap()
  await expect(chat.replies.last()).toContainText('"replicas":2')

  await page.getByRole('button', { name: 'Session details' }).tap()
  await page.getByRole('link', { name: /^Tools/ }).tap()
  await expect(page.getByRole('group', { name: 'gone' })).toContainText('ENOENT')
  await page.getByRole('switch', { name: 'desk' }).tap()
  await expect(page.getByRole('switch', { name: 'desk' })).not.toBeChecked()
  await checkScreen(page, 'tools')
})
