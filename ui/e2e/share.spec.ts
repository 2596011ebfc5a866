import { execSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { chatOn } from './chat.ts'
import { checkScreen, expect, ok, script, test } from './harness/index.ts'

test('a guest watches, pairs and prompts through Funnel', async ({ tailnet, model }) => {
  test.slow()
  const perch = await tailnet.serve('studio', { env: model.env })
  const dir = perch.project('shop')
  const session = await perch.session({ dir, title: 'Shop', prompt: script('Begin', { text: 'Earlier words.' }) })
  const [owner, guest] = [await tailnet.phone(), await tailnet.phone()]
  const [mine, theirs] = [chatOn(owner), chatOn(guest)]

  await test.step('the owner makes a link', async () => {
    await owner.goto(tailnet.url('studio') + session.path)
    await mine.said('Earlier words.')
    await mine.idle()
    await owner.goto(`${tailnet.url('studio')}${session.path}?details=1`)
    await owner.getByRole('link', { name: /^Share/ }).tap()
    await mine.button(/^Work/).tap()
    await owner.getByRole('switch', { name: 'Share a fresh conversation' }).tap()
    await expect(owner.getByText('draw out the earlier conversation')).toBeVisible()
    await expect(owner.getByText('may later be run')).toBeVisible()
    await checkScreen(owner, 'share-new')

    // Every reply is lost until the page is loaded again.
    await owner.evaluate(() => {
      const send = fetch
      window.fetch = async (url, init) => {
        const response = await send(url, init)
        if (init?.method === 'POST') throw new TypeError('Failed to fetch')
        return response
      }
    })
    await mine.button('Make a public link').tap()
    await expect(owner.getByText('Only the device that made this link')).toBeVisible()
    await owner.reload()
    await guest.goto(await owner.getByText(':8443/#').innerText())
    await checkScreen(owner, 'share-live')
    await owner.goto(tailnet.url('studio') + session.path)
  })

  await test.step('the guest watches from now', async () => {
    await expect(guest.getByText('Nothing yet')).toBeVisible()
    await mine.send(script('Go on', { text: 'The first half', gate: 'shared', more: ' and the second.' }))
    await theirs.said('The first half')
    await expect(guest.getByText('Working')).toBeVisible()
    await model.release('shared')
    await expect(theirs.replies).toHaveText(['The first half and the second.'])
  })

  await test.step('pairs', async () => {
    await guest.getByRole('textbox', { name: /Your name/ }).fill('Ann')
    await checkScreen(guest, 'guest-join')
    await theirs.button('Ask to join').tap()
    await expect(owner.getByText(await guest.getByText(/^\d{3} \d{3}$/).innerText())).toBeVisible()
    await checkScreen(owner, 'share-request')
    await mine.button('Approve').tap()
  })

  await test.step('prompts with a picture, and stays paired after a reload', async () => {
    await expect(theirs.message).toBeVisible()
    await guest.locator('input[type=file]').setInputFiles('public/icons/192.png')
    await expect(theirs.button('Remove the picture')).toBeVisible()
    await theirs.send(script('Add it', { write: 'hello.txt', content: 'hello' }, { text: 'It is **written**.' }))
    await theirs.said('It is written.')
    expect(readFileSync(join(dir, 'hello.txt'), 'utf8')).toBe('hello')
    await guest.reload()
    await expect(guest.getByText('19 turns left')).toBeVisible()
    await expect(theirs.conversation.getByRole('img', { name: 'picture', exact: true })).toBeVisible()
    await checkScreen(guest, 'guest-chat')
  })

  await test.step('and is cut off', async () => {
    await owner.getByRole('link', { name: /Shared by a public link/ }).tap()
    await mine.button('Revoke the link').tap()
    await expect(guest.getByText('This link has ended')).toBeVisible()
    await expect(mine.button('Make a public link')).toBeVisible()
  })
})

test('by default a guest prompts a fresh conversation, and edits a worktree', async ({ tailnet, model }) => {
  test.slow()
  const perch = await tailnet.serve('studio', { env: model.env })
  const dir = perch.project('shop', { 'cart.go': 'package shop\n' })
  execSync('git init -qb main; git add .; git -c user.name=T -c user.email=t@example.com commit -qm First', {
    cwd: dir,
  })
  const session = await perch.session({ dir, prompt: script('Begin', { text: 'Earlier words.' }) })
  await perch.until(session.id, ({ turn }) => turn?.outcome)
  const [owner, guest] = [await tailnet.phone(), await tailnet.phone()]
  const [mine, theirs] = [chatOn(owner), chatOn(guest)]

  async function share(tier: RegExp, offer: string) {
    await owner.goto(`${tailnet.url('studio')}${session.path}?details=1`)
    await owner.getByRole('link', { name: /^Share/ }).tap()
    await mine.button(tier).tap()
    await expect(owner.getByRole('switch', { name: offer })).toBeChecked()
    await mine.button('Make a public link').tap()
    const url = await owner.getByText(':8443/#').innerText()
    expect((await perch.state(session.id)).spec.confinement).toBeUndefined()
    return { url, made: await perch.state(owner.url().split('/').at(-1)!) }
  }

  const fresh = await share(/^Ask/, 'Share a fresh conversation')
  expect(fresh.made.spec).toMatchObject({ dir, confinement: { folders: [dir] } })
  expect(fresh.made.turn).toBeUndefined()

  const { url, made } = await share(/^Work/, 'In a worktree')
  expect(made.spec.dir).not.toBe(dir)
  expect(made.spec.confinement).toMatchObject({ edit: true, folders: [made.spec.dir] })
  await guest.goto(url)
  await guest.getByRole('textbox', { name: /Your name/ }).fill('Ann')
  await theirs.button('Ask to join').tap()
  await mine.button('Approve').tap()
  await theirs.send(
    script('Add it', { write: 'a.txt', content: 'a' }, { write: join(dir, 'b.txt'), content: 'b' }, { text: 'Tried.' }),
  )
  await theirs.said('Tried.')
  expect([join(made.spec.dir, 'a.txt'), join(dir, 'a.txt'), join(dir, 'b.txt')].map(existsSync)).toEqual([
    true,
    false,
    false,
  ])

  // The guest cannot reach the original's files, so it keeps its checks.
  const body = { task: script('Check', { text: 'Checked.' }), check: 'true' }
  await ok(perch.api.POST('/api/v1/sessions/{id}/loop', { params: { path: { id: session.id } }, body }))
})
