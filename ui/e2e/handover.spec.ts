import { execSync } from 'node:child_process'
import { chatOn } from './chat.ts'
import { checkScreen, expect, laptop, ok, script, test } from './harness/index.ts'

test('another agent goes on from the quota card, the chip and a fork', async ({ page, startPerch, model }) => {
  const env = { ...(await model.allAgents()), ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'spent' }
  const perch = await startPerch({ env })
  const prompt = script('Paint the fence', { quota: { spent: true }, key: 'spent', text: 'It is painted.' })
  const { id } = await perch.session({ prompt })
  const chat = chatOn(page)
  await perch.open(page, `/app/m/local/s/${id}`)
  await expect(chat.problem).toContainText('The quota is spent')
  await chat.other('Continue with Codex')
  await chat.said('It is painted.')
  await expect(page.getByText('Codex takes over from Claude Code.')).toBeVisible()
  await checkScreen(page, 'switched')
  await chat.button('What it is told').click()
  await expect(page.getByRole('dialog')).toContainText('Paint the fence')
  await checkScreen(page, 'handed-over')
  await page.keyboard.press('Escape')

  await chat.idle()
  await chat.button(/^Model:/).click()
  await checkScreen(page, 'agent-sheet')
  await page.getByRole('dialog').getByText('Continue with Claude Code').click()
  await expect(page.getByRole('dialog').getByText('Continue with Codex')).toBeVisible()
  await page.keyboard.press('Escape')
  await expect(page.getByText('Back with Claude Code.')).toBeVisible()

  await chat.button('Fork from here').last().click()
  await page.getByRole('menuitem', { name: 'Fork with Codex' }).click()
  await expect(page.getByRole('heading', { name: /^Fork of/ })).toBeVisible()

  await page.goto(perch.url + '/app/m/local/accounts')
  for (const name of ['OpenCode', 'Codex']) {
    await page.getByRole('switch', { name }).click()
    await expect(page.getByRole('switch', { name })).toBeChecked()
  }
  await expect.poll(async () => (await ok(perch.api.GET('/api/v1/failover'))).agents).toEqual(['opencode', 'codex'])
})

test('one prompt is tried on two agents, and one is kept', async ({ page, startPerch, model }) => {
  const perch = await startPerch({ env: await model.allAgents() })
  const dir = perch.project('shop', { 'cart.go': 'package shop\n' })
  const git = (words: string) => execSync(`git ${words}`, { cwd: dir, encoding: 'utf8' })
  git('init -qb main; git add .; git -c user.name=T -c user.email=t@example.com commit -qm First')
  await ok(
    perch.api.PATCH('/api/v1/project', { params: { query: { dir } }, body: { mode: 'yolo', check: 'test -e tax' } }),
  )
  const chat = chatOn(page)
  await perch.open(page, `/app/new?${new URLSearchParams({ dir })}`)
  await page
    .getByRole('textbox', { name: 'Prompt' })
    .fill(script('Add tax', { run: 'seq 3 > tax' }, { text: 'Added.' }))
  await chat.button(/^Model:/).click()
  await page.getByRole('link', { name: /Try several at once/ }).click()
  for (const agent of ['Claude Code', 'Codex']) await chat.group(agent).getByRole('button').first().click()
  await checkScreen(page, 'compare-new')
  await chat.button('Start 2 sessions').click()

  const codex = page.getByRole('article', { name: 'Codex' })
  for (const attempt of [codex, page.getByRole('article', { name: 'Claude Code' })])
    await expect(attempt).toContainText(/Added\..*\+3/s)
  await codex.getByRole('button', { name: 'Check' }).click()
  await expect(codex).toContainText('passed')
  await checkScreen(page, 'compare')
  await page.setViewportSize(laptop.viewport)
  await checkScreen(page, 'compare-laptop')
  await codex.getByRole('button', { name: 'Keep this one' }).click()
  await chat.button('Keep it').click()
  await expect(page.getByRole('heading', { name: /^Codex: Add tax/ })).toBeVisible()
  expect(git('worktree list').trim().split('\n')).toHaveLength(2)
})
