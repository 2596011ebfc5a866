import type { Page } from '@playwright/test'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import {
  checkScreen,
  expect,
  fakeClaude,
  keptMainScreens,
  laptop,
  ok,
  script,
  test,
  type Perch,
} from './harness/index.ts'
import { pushFor } from './harness/push.ts'

const devicesOf = async (perch: Perch) => (await ok(perch.api.GET('/api/v1/push'))).devices.length
const card = (page: Page, name: string) => page.getByRole('article', { name, exact: true })

async function trustOn(perch: Perch, name: string) {
  const { machines } = await ok(perch.api.GET('/api/v1/machines'))
  return machines.find((machine) => machine.name === name)?.trust
}

test('the app opens, chats, approves and is pushed to while the machine that served it is off', async ({
  tailnet,
  model,
}) => {
  await tailnet.setMachine('perch-eve', { Login: 'eve@example.com' })
  const [desk, laptopMachine, nas] = await Promise.all([
    tailnet.serve('desk', { env: fakeClaude() }),
    tailnet.serve('laptop', { env: model.env }),
    tailnet.serve('nas', { env: fakeClaude() }),
    tailnet.serve('perch-eve'),
  ])
  const origin = tailnet.url('desk')
  const page = await tailnet.phone()
  const push = await pushFor(page, origin)

  await test.step('the machines page shows the three, and not another user’s', async () => {
    await page.goto(origin + '/app/machines')
    await expect(page.getByRole('article').getByRole('heading')).toHaveText(['desk', 'laptop', 'nas'])
    await expect(card(page, 'laptop')).toContainText(/CPU\s*\d+%.*Memory\s*\d+%.*Disk\s*\d+%.*Load.*Uptime\s*\d/s)
    await expect(card(page, 'laptop')).toContainText(/Connection\s*(Direct|Relayed).*Claude Code\s*Signed in.*Never/s)
    await checkScreen(page, 'machines')
    await keptMainScreens(page)
  })

  await test.step('one tap subscribes with every machine', async () => {
    await page.goto(origin + '/app/settings')
    await page.getByRole('switch', { name: 'Notify this device' }).click()
    await expect.poll(() => Promise.all([desk, laptopMachine, nas].map(devicesOf))).toEqual([1, 1, 1])
  })

  await test.step('the app opens with the desk off', async () => {
    await desk.stop()
    await page.goto(origin + '/app/machines')
    await expect(card(page, 'desk')).toContainText('Offline · last seen')
    await expect(card(page, 'nas')).toContainText('Online')
  })

  await test.step('a screen that was never used says so, and offers the way back', async () => {
    await page.goto(origin + '/app/usage')
    await expect(page.getByText(/is still loading|could not be loaded/)).toBeVisible()
    await page.getByRole('link', { name: 'Go home' }).click()
    await expect(page).toHaveURL(origin + '/')
  })

  await test.step('a push from the laptop opens its card, and the chat goes on', async () => {
    const prompt = script('go', { run: 'touch approved' }, { text: 'It is there.' })
    const session = await laptopMachine.session({ prompt })
    const { Body, Notification } = await push.next(`${session.id}?ask=`)
    expect(Notification.Navigate.startsWith(origin + '/app/')).toBe(true)
    await push.deliver(Body)
    await expect.poll(push.shown).toMatchObject([{ title: 'Run this on laptop?', body: 'touch approved' }])
    await push.tap(Notification.Navigate)
    await expect(page).toHaveURL(Notification.Navigate)
    await page.getByRole('button', { name: 'Allow', exact: true }).click()
    await expect(page.getByText('It is there.', { exact: true })).toBeVisible()
    expect(existsSync(join(session.dir, 'approved'))).toBe(true)

    await page.getByRole('textbox', { name: 'Message' }).fill('hello')
    await page.getByRole('button', { name: 'Send', exact: true }).click()
    await expect(page.getByText('Hello from the scripted model.')).toBeVisible()
  })

  await test.step('an ask on the nas is pushed, and answered in the one inbox', async () => {
    await page.goto(origin)
    const session = await nas.session({ prompt: 'ask make backup' })
    await push.next(`${session.id}?ask=`)
    await expect(page.getByText('make backup', { exact: true }).first()).toBeVisible()
    await page.getByRole('button', { name: 'Allow', exact: true }).click()
    await nas.until(session.id, ({ turn }) => turn?.outcome === 'completed')
  })

  await test.step('ignoring a machine renews the keys, and reaches a machine that was off', async () => {
    await page.goto(origin + '/app/machines')
    await page.getByRole('button', { name: 'Options for nas' }).click()
    await page.getByRole('menuitem', { name: 'Ignore' }).click()
    await page.getByRole('dialog').getByRole('button', { name: 'Ignore' }).click()
    await expect.poll(() => push.endpoints.length).toBe(2)
    await expect.poll(() => trustOn(laptopMachine, 'nas')).toBe('ignored')

    await nas.session({ prompt: 'say done' })
    await expect.poll(() => devicesOf(nas)).toBe(0)
    await desk.start()
    await expect.poll(() => trustOn(desk, 'nas'), { timeout: 90_000 }).toBe('ignored')
    await push.next((await desk.session({ prompt: 'say done' })).id)
  })
})

test('a machine that shares another tag is offered, and any is added by name', async ({ tailnet }) => {
  const args = ['--owner', 'owner@example.com']
  await tailnet.setMachine('desk', { Tags: ['tag:ci'] })
  await tailnet.setMachine('runner', { Tags: ['tag:ci'] })
  const [desk, runner] = await Promise.all([
    tailnet.serve('desk', { args }),
    tailnet.serve('runner', { args }),
    tailnet.serve('attic'),
  ])
  const page = await tailnet.phone(laptop)
  await page.goto(tailnet.url('desk') + '/app/machines')
  await expect(page.getByText('Found nearby')).toBeVisible()
  await checkScreen(page, 'machines-offered')
  await page.getByRole('button', { name: 'Trust' }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Trust' }).click()
  await expect.poll(() => trustOn(desk, 'runner')).toBe('confirmed')

  await expect(card(page, 'runner')).toContainText('Open it and add desk')
  await ok(runner.api.POST('/api/v1/machines', { body: { name: 'desk' } }))
  await expect(card(page, 'runner')).toContainText(/Online.*CPU\s*\d+%/s)

  await page.getByRole('button', { name: 'Add a machine' }).click()
  await page.getByLabel('Name or link').fill('cellar')
  await page.getByRole('button', { name: 'Trust and add' }).click()
  await expect(page.getByRole('alert')).toContainText('no device named "cellar"')
  await page.getByLabel('Name or link').fill(' Attic ')
  await page.getByRole('button', { name: 'Trust and add' }).click()
  await expect(card(page, 'attic')).toContainText('Open it and add desk')
  await expect(page.getByRole('dialog')).toBeHidden()
  await checkScreen(page, 'machines-laptop')
})
