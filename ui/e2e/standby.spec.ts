import { execSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { chatOn } from './chat.ts'
import { checkScreen, expect, keptMainScreens, ok, script, test } from './harness/index.ts'

for (const agent of ['claude-code', 'codex', 'opencode']) {
  test(`${agent}: the laptop dies, the standby goes on, and the session comes home`, async ({ tailnet, model }) => {
    test.setTimeout(600_000)
    // OpenCode takes long to start on a busy machine.
    const slow = { timeout: 180_000 }
    const [laptop, studio] = await Promise.all([
      tailnet.serve('laptop', { env: await model.allAgents() }),
      tailnet.serve('studio', { env: await model.allAgents() }),
    ])
    const dir = laptop.project('shop', { 'cart.go': 'package shop\n' })
    execSync('git init -qb main; git add .; git -c user.name=T -c user.email=t@example.com commit -qm First', {
      cwd: dir,
    })
    const words = (text: string) => `${text} for ${agent}`
    const prompt = script(words('Add tax'), { run: "echo marzi''pan | tee tax" }, { text: 'Tax is added.' })
    const { id } = await laptop.session({ agent, dir, prompt, mode: 'yolo', worktree: {}, title: 'Add tax' })
    const page = await tailnet.phone()
    const chat = chatOn(page)
    const shot = (name: string) => (agent === 'claude-code' ? checkScreen(page, name) : undefined)
    async function remembers(text: string, ...earlier: string[]) {
      await chat.send(script(words(text), { text: `${text}: done.` }))
      await expect(chat.replies.last()).toHaveText(`${text}: done.`, slow)
      const asked = JSON.stringify(await model.requests(words(text)))
      for (const word of earlier) expect(asked).toContain(word)
      expect(asked).not.toContain('You take this session over')
    }

    await test.step('the owner chooses a standby under Machines', async () => {
      await page.goto(tailnet.url('laptop') + '/app/machines')
      await page.getByRole('article', { name: 'laptop' }).getByRole('link', { name: 'Standby: none' }).click()
      await expect(page.getByText(/studio gets the chat, the agent’s memory/)).toBeVisible()
      await shot('standby')
      await chat.button('Start copying to studio').click()
      await expect(page.getByText('studio keeps copies')).toBeVisible()
      await laptop.until(id, ({ turn }) => turn?.outcome, slow.timeout)
      await page.goto(`${tailnet.url('laptop')}/app/m/local/s/${id}?details=1`)
      await expect(page.getByText(/Up to date: through turn 1/)).toBeVisible()
      await keptMainScreens(page)
    })

    await test.step('the laptop dies in mid-turn', async () => {
      await laptop.prompt(id, script('Cut short', { text: 'Half ', gate: `never-${agent}` }))
      await expect.poll(async () => (await ok(studio.api.GET('/api/v1/copies'))).copies[0]?.last_turn).toBe(2)
      await laptop.die()
    })

    await test.step('its chat is read from the studio, and goes on there', async () => {
      await page.goto(tailnet.url('laptop'))
      await page.getByRole('link', { name: /Add tax/ }).click()
      await page.getByRole('link', { name: 'laptop is off. Open its copy on studio' }).click()
      await chat.said('Tax is added.')
      await expect(page.getByText('Turn 2 was under way: its work is not included.')).toBeVisible()
      await shot('copy')
      await chat.button('Continue on studio from turn 1').click()
      await expect(chat.problem).toContainText('The turn was interrupted', slow)
      await shot('taken-over')
      expect(readFileSync(join((await studio.state(id)).spec.dir, 'tax'), 'utf8')).toBe('marzipan\n')
      await remembers('On the studio', 'marzipan')
    })

    await test.step('the laptop returns, and its old link leads to the studio', async () => {
      await laptop.start()
      await laptop.until(id, ({ moved_to, title }) => moved_to ?? title.startsWith('Fork'))
      expect((await laptop.state(id)).moved_to?.name).toBe('studio')
      await page.goto(`${tailnet.url('laptop')}/app/m/local/s/${id}`)
      await expect(page).not.toHaveURL(/\/m\/local\//, slow)
    })

    await test.step('the session moves home', async () => {
      await chat.button('Session details').click()
      await chat.button(/^Move to laptop/).click()
      await expect(page.getByText(/It gets a worktree of/)).toBeVisible(slow)
      await shot('move')
      await chat.button('Move').click()
      await expect(page).toHaveURL(/\/m\/local\//, slow)
      await expect(page.getByText('Came from studio.')).toBeVisible()
      await remembers('At home', 'marzipan', 'On the studio')
      await shot('moved-home')
    })
  })
}
